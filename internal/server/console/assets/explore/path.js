/** @import { Place } from "../types.js" */
/** @import { EffectivePolicy, Source } from "./object.js" */
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { muted } from "../ui/parts.js";

/**
 * Draws the path from the catalog to an object, with each policy at the levels where it enters.
 * @param {(Place | string)[]} levels
 * @param {EffectivePolicy[]} policies
 */
export function pathPicture(levels, policies) {
  /** @param {(source: Source) => boolean} entersHere */
  const entering = (entersHere) =>
    policies.flatMap(({ policy, sources }) =>
      sources
        .filter(entersHere)
        .map(({ kind, tag }) =>
          h("span", `chip ${policy.enabled ? "policy" : "off"}`, policy.name, kind === "TAG" && muted(` by ${tag?.name ?? "a tag"}`)),
        ),
    );
  const global = entering(({ kind }) => kind === "GLOBAL");
  const unplaced = entering(({ kind, object }) => kind !== "GLOBAL" && !object);
  return h(
    "ol",
    "path card",
    global.length > 0 && stop("global", "Everywhere", global),
    unplaced.length > 0 && stop("lock", "Somewhere that you may not see", unplaced),
    levels.map((level, i) => {
      const chips = entering(({ object }) => object?.path.length === i + 1);
      return typeof level === "string" ? stop("lock", level, chips) : stop(level.type, level.name, chips);
    }),
  );
}

/**
 * @param {string} symbol
 * @param {string} name
 * @param {HTMLElement[]} chips
 */
function stop(symbol, name, chips) {
  return h(
    "li",
    chips.length > 0 ? "enters" : "",
    h("span", "stop", icon(symbol)),
    h("div", "level", h("div", "name", name), h("div", "chips", chips)),
  );
}
