// The tree is one stop for Tab, and the arrow keys move within it.

const itemSelector = "[role=treeitem]";

/** @param {HTMLElement} item */
export function makeTabStop(item) {
  item.closest("[role=tree]")?.querySelector(`${itemSelector}[tabindex="0"]`)?.setAttribute("tabindex", "-1");
  item.tabIndex = 0;
}

/** @param {KeyboardEvent} event */
export function onTreeKey(event) {
  const { target: item, currentTarget: tree, key } = event;
  if (!(item instanceof HTMLElement && tree instanceof HTMLElement) || event.altKey || event.ctrlKey || event.metaKey) return;
  const shown = [...tree.querySelectorAll(itemSelector)].filter((other) => other.checkVisibility());
  const at = shown.indexOf(item);
  const moves = new Map([
    ["ArrowDown", shown[at + 1]],
    ["ArrowUp", shown[at - 1]],
    ["Home", shown[0]],
    ["End", shown.at(-1)],
    ["ArrowRight", item.nextElementSibling?.querySelector(itemSelector)],
    ["ArrowLeft", item.closest("[role=group]")?.previousElementSibling],
  ]);
  if (!moves.has(key)) return;
  event.preventDefault();
  const next = moves.get(key);
  if ((key === "ArrowRight" && item.ariaExpanded === "false") || (key === "ArrowLeft" && item.ariaExpanded === "true")) {
    /** @type {HTMLElement | null} */ (item.querySelector(".twisty"))?.click();
  } else if (next instanceof HTMLElement) {
    makeTabStop(next);
    next.focus();
  }
}
