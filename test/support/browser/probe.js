// The driver's eyes in the page. A function of `probe` throws for as long as what it waits for is not so.

const CLICKABLE =
  "button, a[href], summary, [role=button], [role=tab], [role=treeitem], [role=option], [role=menuitem], " +
  "input:is([type=checkbox], [type=radio], [type=submit], [type=button])";
const FIELD = "textarea, input:not([type=checkbox], [type=radio], [type=submit], [type=button])";

/** @param {string} text */
const tidy = (text) => text.replace(/\s+/g, " ").trim();

/** @param {Element} element */
const visible = (element) => element.checkVisibility({ visibilityProperty: true });

/**
 * The text that a node gives to a name: none from what is hidden, or from the field inside a label.
 * @param {Node} node
 * @returns {string}
 */
function spoken(node) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node.matches("[aria-hidden=true], input, select, textarea")) return "";
  const { display } = getComputedStyle(node);
  if (display === "none") return "";
  const text = node.getAttribute("aria-label") ?? [...node.childNodes].map(spoken).join("");
  return display === "inline" ? text : ` ${text} `;
}

/** @param {Element & {labels?: NodeListOf<HTMLLabelElement> | null}} element */
function nameOf(element) {
  const named = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const labels = named.length > 0 ? named.flatMap((id) => document.getElementById(id) ?? []) : [...(element.labels ?? [])];
  return tidy(element.getAttribute("aria-label") || labels.map(spoken).join(" ") || spoken(element));
}

/**
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function reachable(selector) {
  const scope = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document;
  return [.../** @type {NodeListOf<HTMLElement>} */ (scope.querySelectorAll(selector))].filter(visible);
}

/**
 * @param {string} selector
 * @param {string} name
 * @param {string} n
 */
function control(selector, name, n) {
  const enabled = reachable(selector).filter((element) => !element.matches(":disabled, [aria-disabled=true]"));
  const found = enabled.filter((element) => nameOf(element) === name)[Number(n)];
  if (!found) throw new Error(`no such control among ${JSON.stringify(enabled.map(nameOf))}`);
  return found;
}

const frame = () => new Promise(requestAnimationFrame);

/**
 * @param {boolean} holds
 * @param {string} otherwise
 */
function must(holds, otherwise) {
  if (!holds) throw new Error(otherwise);
  return true;
}

const probe = {
  url: () => location.href,
  loaded: () => must(document.readyState === "complete", "the document is still loading"),
  controls: () => reachable(`${CLICKABLE}, ${FIELD}, select`).map(nameOf),
  focused: () => (document.activeElement && document.activeElement !== document.body ? nameOf(document.activeElement) : ""),

  /** @param {string[]} texts */
  see(...texts) {
    const shown = tidy(document.body.innerText);
    const missing = texts.filter((text) => !shown.includes(tidy(text)));
    return must(missing.length === 0, `the page lacks ${JSON.stringify(missing)}`);
  },

  /** @param {string} text */
  gone: (text) => must(!tidy(document.body.innerText).includes(tidy(text)), "the page still shows it"),

  async settled() {
    // The work that a click starts, by way of hashchange for one, may not have marked anything yet.
    await frame();
    await new Promise((resolve) => setTimeout(resolve));
    return must(!document.querySelector("[aria-busy=true]"), "an element is still aria-busy");
  },

  /** @param {string} selector */
  text(selector) {
    const found = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(selector))].find(visible);
    if (!found) throw new Error("no visible element matches");
    return tidy(found.innerText);
  },

  /** @param {string[]} within */
  rows: (...within) =>
    [.../** @type {NodeListOf<HTMLTableRowElement>} */ (document.querySelectorAll("tbody > tr"))]
      .filter((row) => visible(row) && row.closest(within.join() || "table"))
      .map((row) => [...row.cells].map((cell) => tidy(cell.innerText))),

  /**
   * Returns a point on a control, once that has stopped moving and nothing covers it.
   * @param {string} name
   * @param {string} n
   */
  async aim(name, n) {
    const target = control(CLICKABLE, name, n);
    must(!target.closest("main[aria-busy=true]"), "the view with the control is about to be replaced");
    target.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    const before = JSON.stringify(target.getClientRects()[0]);
    await frame();
    const box = target.getClientRects()[0];
    if (!box || JSON.stringify(box) !== before) throw new Error("the control is moving");
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    const hit = document.elementFromPoint(x, y);
    if (target.contains(hit) || hit?.closest("label")?.control === target) return [x, y];
    target.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    throw new Error(`the control is covered by ${hit?.outerHTML.slice(0, 200)}`);
  },

  /**
   * @param {string} label
   * @param {string} n
   */
  selectText(label, n) {
    const field = /** @type {HTMLInputElement} */ (control(FIELD, label, n));
    field.focus();
    field.select();
    return must(document.activeElement === field && !field.readOnly, "the field takes no input");
  },

  /** @param {string} label */
  value: (label) => /** @type {HTMLInputElement} */ (control(`${FIELD}, select`, label, "0")).value,

  /**
   * @param {string} label
   * @param {string} n
   * @param {string} text
   */
  choose(label, n, text) {
    const select = /** @type {HTMLSelectElement} */ (control("select", label, n));
    const options = [...select.options].filter((option) => !option.disabled);
    const option = options.find((option) => tidy(option.text) === text);
    if (!option) throw new Error(`no such option among ${JSON.stringify(options.map((option) => option.text))}`);
    select.focus();
    option.selected = true;
    for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
    return true;
  },
};
