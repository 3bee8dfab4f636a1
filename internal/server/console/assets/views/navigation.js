/** @import { Metalake } from "./shell.js" */
import { href } from "../router.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { muted } from "../ui/parts.js";
import { sections } from "./sections.js";

/** The links to a metalake's sections. They are replaced only when others are offered, as that loses a click which is under way. */
export function navigation() {
  const node = h("div", "links");
  let madeFor = "";

  /**
   * @param {Metalake | null} metalake
   * @param {string} shown the key of the section
   * @param {boolean} isMember
   */
  function show(metalake, shown, isMember) {
    const made = h("div", {}, metalake && links(metalake, isMember));
    const wanted = [...made.querySelectorAll("a")].map((anchor) => anchor.hash).join(" ");
    if (wanted !== madeFor) node.replaceChildren(...made.childNodes);
    madeFor = wanted;
    const address = metalake && href([metalake.name, shown]);
    for (const anchor of node.querySelectorAll("a")) {
      anchor.ariaCurrent = anchor.getAttribute("href") === address ? "page" : null;
    }
  }

  /** Leaves the focus free for the heading of the view that a link has led to. */
  function dropFocus() {
    const focused = document.activeElement;
    if (focused instanceof HTMLElement && node.contains(focused)) focused.blur();
  }

  return { node, show, dropFocus };
}

/**
 * @param {Metalake} metalake
 * @param {boolean} isMember
 */
function links({ name, callerPrivileges }, isMember) {
  const offered = [...sections].filter(([, { needs, forOwners }]) => {
    return (isMember || forOwners) && (!needs || needs.some((privilege) => callerPrivileges.includes(privilege)));
  });
  const groups = [...Map.groupBy(offered, ([, section]) => section.group)].map(([group, members]) => {
    const anchors = members.map(([key, section]) => h("a", { href: href([name, key]) }, icon(section.icon), section.title));
    return h("div", { role: "group", ariaLabel: group }, h("h2", {}, group), anchors);
  });
  const chooser = { className: "metalake", href: href([], { all: "1" }), title: "Choose another metalake" };
  return [h("a", chooser, muted("Metalake"), h("strong", {}, name)), ...groups];
}
