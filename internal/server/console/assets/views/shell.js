import { RequestError, request } from "../api.js";
import { current, followRename, href } from "../router.js";
import { signIn, signOut } from "../session.js";
import { fill, h } from "../ui/dom.js";
import { forgetLengths } from "../ui/lists.js";
import { button } from "../ui/parts.js";
import { failure, region } from "../ui/states.js";
import { unlessUnsaved } from "../ui/unsaved.js";
import { metalakesPage, onlyMetalake } from "./metalakes.js";
import { navigation } from "./navigation.js";
import { sections } from "./sections.js";
import { tokenForm } from "./signin.js";

/** @typedef {{name: string, revision: string, callerPrivileges: string[]}} Metalake */
/** @typedef {{governanceCaller: {name: string}, metalake?: Metalake | null}} Frame */

const frameQuery = `query($name: String!, $named: Boolean!) {
  governanceCaller { name }
  metalake(name: $name) @include(if: $named) { name revision callerPrivileges }
}`;

/** The navigation, and the view that the URL names. */
export function shell() {
  const links = navigation();
  const user = h("span");
  const account = h(
    "div",
    "account",
    user,
    button("Sign out", () => unlessUnsaved(signOutByChoice), "plain"),
  );
  const aside = h("aside", { hidden: true, ariaLabel: "Catalog" });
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
    const [name, key = "overview", ...rest] = path;
    /** @type {Frame} */
    const { governanceCaller, metalake: seen } = await request(frameQuery, { name: name ?? "-", named: name !== undefined });
    if (isOver(turn)) return null;
    if (!isCurrent()) return produce(turn);
    const section = sections.get(key);
    const metalake = seen ?? (name === undefined ? null : { name, revision: "0", callerPrivileges: [] });
    fill(user, governanceCaller.name);
    links.show(metalake, key, Boolean(seen));
    // Any change may have dropped an object or taken a right.
    const wanted = metalake && section?.aside ? href([metalake.name, key, metalake.revision]) : "";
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

  /**
   * If the issuer is down, a pasted token still works.
   * @param {unknown} error
   */
  function recover(error) {
    if (followRename()) return null;
    if (!(error instanceof RequestError) || error.code !== "UNAVAILABLE" || user.hasChildNodes()) throw error;
    const pasted = tokenForm((token) => {
      signIn(token);
      return refresh();
    });
    return h("div", "stack narrow", failure(error, refresh), pasted);
  }

  async function refresh() {
    const turn = ++turns;
    // The view's lists load after it is shown, and the page must not get shorter under the reader meanwhile.
    main.node.style.minHeight = main.node.hasChildNodes() ? `${scrollY + innerHeight}px` : "";
    await main.show(() => produce(turn).catch(recover));
    if (isOver(turn)) return;
    const heading = main.node.querySelector("h1");
    document.title = heading ? `${heading.textContent} · Precept` : "Precept";
    // Whatever had the focus may have gone with the old view.
    if (document.activeElement === document.body) (heading ?? main.node).focus({ preventScroll: true });
  }

  function navigate() {
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    links.dropFocus();
    fill(main.node);
    forgetLengths();
    scrollTo(0, 0);
    refresh();
  }

  const bar = h("nav", { ariaLabel: "Main" }, brand, links.node, account);
  return { node: h("div", "shell", skip, bar, aside, main.node), navigate, refresh };
}

function signOutByChoice() {
  history.replaceState(null, "", href([]));
  signOut();
}
