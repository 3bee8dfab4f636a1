import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const query = `{ tables { name governance { callerAccess { allowed rowFilter masks { column maskType } } } } }`;

/** @typedef {{ allowed: boolean, rowFilter: string | null, masks: { column: string, maskType: string }[] }} Access */
/** @typedef {{ name: string, governance: { callerAccess: Access | null } | null }} Table */

/** @param {string} text */
const escaped = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** @param {Table} table */
function row({ name, governance }) {
  const access = governance?.callerAccess;
  const masks = access?.masks.map(({ column, maskType }) => `${column} (${maskType})`).join(", ");
  const cells = access?.allowed ? [name, access.rowFilter ?? "all", masks || "none"] : [name, "no access", ""];
  return `<tr>${cells.map((cell) => `<td>${escaped(cell)}</td>`).join("")}</tr>`;
}

/**
 * Asks the gateway once, with the caller's token, and returns the tables with their masks as HTML.
 * @param {string} gateway
 * @param {string} token
 */
async function tablesFor(gateway, token) {
  const headers = { "content-type": "application/json", authorization: `Bearer ${token}` };
  const response = await fetch(gateway, { method: "POST", headers, body: JSON.stringify({ query }) });
  const { data, errors } = /** @type {{ data?: { tables: Table[] }, errors?: { message: string }[] }} */ (await response.json());
  if (errors || !data) return `<p>${escaped(errors?.[0]?.message ?? "The gateway gave no answer.")}</p>`;
  return `<table border="1" cellpadding="6"><tr><th>Table</th><th>Rows</th><th>Masks</th></tr>${data.tables.map(row).join("")}</table>`;
}

/**
 * Serves a page on loopback that shows each table as the bearer of a token would get it, and returns its URL.
 * @param {string} gateway
 * @returns {Promise<string>}
 */
export function servePage(gateway) {
  const server = createServer(async (request, response) => {
    const token = new URLSearchParams(await text(request)).get("token")?.trim();
    const tables = token ? await tablesFor(gateway, token).catch((error) => `<p>${escaped(String(error))}</p>`) : "";
    response.setHeader("content-type", "text/html; charset=utf-8");
    response.end(`<!doctype html><html lang="en"><title>Tables</title><h1>Tables</h1>
      <form method="post"><p><label>Token <input name="token" type="password"></label> <button>Show</button></p></form>${tables}`);
  });
  return new Promise((resolve) => {
    server.listen(0, "127.0.0.1", () => resolve(`http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/`));
  });
}
