/** @import { Context } from "../types.js" */
/** @import { Policy } from "./form.js" */
import { found, mutate, request } from "../api.js";
import { difference } from "../ui/difference.js";
import { h } from "../ui/dom.js";
import { ask } from "../ui/forms.js";
import { pagedList } from "../ui/lists.js";
import { badge, button, muted, time } from "../ui/parts.js";

/** @typedef {{version: number, author: string, time: string, reason: string | null, content: JsonObject} & JsonObject} Version */

const pageSize = 20;

const query = `query($metalake: String!, $name: String!, $before: Int) { policy(metalake: $metalake, name: $name) {
  versions(first: ${pageSize + 1}, beforeVersion: $before) {
    version author time reason name comment enabled priority global content { supportedObjectTypes rules properties }
  }
} }`;

/** @param {Version | undefined} one */
function definition(one) {
  if (!one) return null;
  const { version: _version, author: _author, time: _time, reason: _reason, content, ...rest } = one;
  return { ...rest, ...content };
}

/**
 * @param {Context} context
 * @param {Policy} policy
 */
export function versions(context, policy) {
  /** @type {Version | undefined} */
  let latest;

  /** @param {string | null} after */
  async function source(after) {
    const variables = { metalake: context.metalake, name: policy.name, before: after ? Number(after) : policy.version + 1 };
    /** @type {{policy: {versions: Version[]} | null}} */
    const data = await request(query, variables);
    const all = found(data.policy, `The policy "${policy.name}"`).versions;
    const nodes = all.slice(0, pageSize).map((one, i) => ({ one, previous: all[i + 1] }));
    latest ??= all[0];
    return { nodes, pageInfo: { hasNextPage: all.length > pageSize, endCursor: String(nodes.at(-1)?.one.version) } };
  }

  /** @param {{one: Version, previous: Version | undefined}} pair */
  function render({ one, previous }) {
    const restore = policy.callerCanAlter && button(`Roll back to version ${one.version}`, () => rollBack(context, policy, latest, one));
    const title = h("div", "title", h("h2", {}, `Version ${one.version}`), muted(one.author, " · ", time(one.time)));
    return h(
      "section",
      {},
      h("header", {}, title, one.version === policy.version ? badge("Current", "good") : restore),
      one.reason && h("p", "reason", one.reason),
      difference(definition(previous), definition(one)),
    );
  }

  return h("div", "versions", pagedList(render, source, "It has no versions."));
}

/**
 * @param {Context} context
 * @param {Policy} policy
 * @param {Version | undefined} from
 * @param {Version} to
 */
function rollBack({ metalake, refresh }, { id, name, version }, from, to) {
  const then = { ...definition(to), name };
  const isSame = JSON.stringify(definition(from)) === JSON.stringify(then);
  ask(
    {
      title: `Roll back to version ${to.version}?`,
      submit: "Roll back",
      send: (reason) =>
        mutate("rollbackPolicy", { metalake, name, toVersion: to.version, expectedVersion: version, expectedId: id, reason }),
      done: `Rolled ${name} back to version ${to.version}`,
      next: refresh,
    },
    h(
      "p",
      {},
      isSame
        ? "That version is the same as the present one, so this changes nothing."
        : "This makes a new version. The name stays as it is.",
    ),
    !isSame && difference(definition(from), then),
  );
}
