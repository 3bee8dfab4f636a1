const circle = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0";
const frame = "M5 4h14a1 1 0 0 1 1 1v14a1 1 0 0 1-1 1H5a1 1 0 0 1-1-1V5a1 1 0 0 1 1-1";
const folder = "M3 6h6l2 2h10v11H3z";

/** Outlines on a grid of 24. Those in capitals are the types of object. @type {Record<string, string>} */
const outlines = {
  CATALOG: "M4 6a8 3 0 1 0 16 0a8 3 0 1 0-16 0v12a8 3 0 0 0 16 0V6M4 12a8 3 0 0 0 16 0",
  SCHEMA: folder,
  TABLE: `${frame}M4 10h16M10 10v10`,
  VIEW: "M2 12q10-13 20 0q-10 13-20 0M9.5 12a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0",
  FILESET: "M6 3h8l5 5v13H6zM14 3v5h5",
  TOPIC: "M3 7h12M7 12h14M3 17h12",
  MODEL: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5l8-4.5M12 12v9",
  FUNCTION: "M17 4q-5-1-5 4v8q0 5-5 4M8 10h8",
  COLUMN: "M8 4h8v16H8zM8 9h8",
  explore: "M5 4v13h6M5 9h6M14 6h6v5h-6zM14 15h6v5h-6z",
  access: "M4 15a4 4 0 1 0 8 0a4 4 0 1 0-8 0M11 12l9-8M16 8l3 3",
  policy: "M12 3l8 3v6q0 6-8 9q-8-3-8-9V6z",
  tag: "M4 4h8l9 9l-8 8l-9-9zM8.5 8.5h.01",
  overview: "M5 20v-8M12 20V4M19 20v-12",
  role: "M6 8a3 3 0 1 0 6 0a3 3 0 1 0-6 0M2 20q1-6 7-6t7 6M15 5a3 3 0 0 1 0 6M18 14q3 1 4 6",
  user: "M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M4 21q1-6 8-6t8 6",
  review: "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15 15l6 6",
  finding: "M12 4l9 16H3zM12 10v4M12 17h.01",
  changes: `${circle}M12 7v5l3 2`,
  log: `${frame}M8 9h8M8 12h8M8 15h5`,
  global: `${circle}M3 12h18M12 3q-7 9 0 18q7-9 0-18`,
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  chevron: "M9 6l6 6l-6 6",
  close: "M6 6l12 12M18 6L6 18",
};

/**
 * @param {string} name
 * @param {string} [label] for an icon that says what no text beside it does
 */
export function icon(name, label) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.classList.add("icon");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", outlines[name] ?? frame);
  return Object.assign(svg, label ? { role: "img", ariaLabel: label } : { ariaHidden: "true" });
}
