import { h } from "../ui/dom.js";

/**
 * A spreadsheet would run a cell that starts like a formula, so an apostrophe goes before it.
 * @param {string} text
 */
function cell(text) {
  const inert = /^\s*[=+\-@]|^[\t\r]/.test(text) ? `'${text}` : text;
  return `"${inert.replaceAll('"', '""')}"`;
}

/**
 * Has the browser save rows as a file. Its byte order mark tells a spreadsheet that it is UTF-8.
 * @param {string} name
 * @param {string[][]} rows
 */
export function downloadCSV(name, rows) {
  const lines = rows.map((row) => `${row.map(cell).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(["\uFEFF", ...lines], { type: "text/csv" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
