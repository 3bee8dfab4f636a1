import { request } from "../api.js";
import { current, href } from "../router.js";
import { signOut } from "../session.js";
import { fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { button, muted } from "../ui/parts.js";
import { region } from "../ui/states.js";
import { metalakesPage, onlyMetalake } from "./metalakes.js";
import { sections } from "./sections.js";

/** @typedef {{name: string, revision: string, callerPrivileges: string[]}} Metalake */
/** @typedef {{governanceCaller: {name: string}, metalake?: Metalake | null}} Frame */

const frameQuery = `query($name: String!, $named: Boolean!) {
  governanceCaller { name }
  metalake(name: $name) @include(if: $named) { name revision callerPrivileges }
}`;

/** The navigation, and the view that the URL names. */
export function shell() {
  const [links, account, aside] = [h("div", "links"), h("div", "account"), h("aside", { hidden: true })];
  const main = region(h("main", { tabIndex: -1 }));
  const brand = h("a", { className: "brand", href: href([]) }, h("img", { src: "console/icon.svg", alt: "" }), "Precept");
  const skip = button("Skip to content", () => main.node.focus(), "skip");
  let asideKey = "";
  let turns = 0;
  const isOver = (/** @type {number} */ turn) => turn !== turns || !main.node.isConnected;

  /**
   * @param {number} turn
   * @returns {Promise<HTMLElement | null>}
   */
  async function produce(turn) {
    const route = current();
    const { path, params, isCurrent, remember } = route;
    const [name, key = "explore", ...rest] = path;
    /** @type {Frame} */
    const { governanceCaller, metalake: seen } = await request(frameQuery, { name: name ?? "-", named: name !== undefined });
    if (isOver(turn)) return null;
    if (!isCurrent()) return produce(turn);
    const section = sections.get(key);
    const metalake = seen ?? (name === undefined ? null : { name, revision: "0", callerPrivileges: [] });
    fill(account, h("span", { title: governanceCaller.name }, governanceCaller.name), button("Sign out", signOutByChoice, "plain"));
    fill(links, metalake && navigation(metalake, key));
    const wanted = metalake && section?.aside ? href([metalake.name, key]) : "";
    if (wanted !== asideKey) fill(aside, metalake && section?.aside?.(metalake.name));
    [asideKey, aside.hidden] = [wanted, !wanted];

    if (!metalake) return (!params.has("all") && (await onlyMetalake(route))) || metalakesPage();
    if (!section) throw new Error(`The console has no page "${key}".`);
    const holds = (/** @type {string} */ privilege) => metalake.callerPrivileges.includes(privilege);
    const caller = { user: governanceCaller.name, isMember: Boolean(seen), holds };
    const place = { metalake: metalake.name, revision: metalake.revision, path: rest, params };
    const view = await section.view({ ...place, ...caller, isCurrent, remember, refresh });
    if (!seen)
      view.prepend(h("p", "notice", `The metalake "${name}" does not exist, or you have no role in it. You see only what you own.`));
    return view;
  }

  async function refresh() {
    const turn = ++turns;
    await main.show(() => produce(turn));
    if (isOver(turn)) return;
    const heading = main.node.querySelector("h1");
    document.title = heading ? `${heading.textContent} · Precept` : "Precept";
    // Whatever had the focus may have gone with the old view.
    if (document.activeElement === document.body) (heading ?? main.node).focus({ preventScroll: true });
  }

  function navigate() {
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    fill(main.node);
    scrollTo(0, 0);
    refresh();
  }

  return { node: h("div", "shell", skip, h("nav", { ariaLabel: "Main" }, brand, links, account), aside, main.node), navigate };
}

function signOutByChoice() {
  history.replaceState(null, "", href([]));
  signOut();
}

/**
 * @param {Metalake} metalake
 * @param {string} shown the key of the section
 */
function navigation({ name, callerPrivileges }, shown) {
  const offered = [...sections].filter(([, { needs }]) => !needs || callerPrivileges.includes(needs));
  const groups = [...Map.groupBy(offered, ([, section]) => section.group)].map(([group, members]) => {
    const anchors = members.map(([key, section]) =>
      h("a", { href: href([name, key]), ariaCurrent: key === shown ? "page" : null }, icon(section.icon), section.title),
    );
    return h("div", { role: "group", ariaLabel: group }, h("h2", {}, group), anchors);
  });
  const chooser = { className: "metalake", href: href([], { all: "1" }), title: "Choose another metalake" };
  return [h("a", chooser, muted("Metalake"), h("strong", {}, name)), ...groups];
}
