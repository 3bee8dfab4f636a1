// Attaching policies to an object or a tag, and detaching them.

/** @import { Context, Count, Page, PolicySummary, Ref } from "../types.js" */
/** @import { Field } from "../ui/fields.js" */
import { found, mutate, pageInfo, request } from "../api.js";
import { policySummary, refOf } from "../types.js";
import { fill, h } from "../ui/dom.js";
import { group } from "../ui/fields.js";
import { ask, searchBox } from "../ui/forms.js";
import { pagedList } from "../ui/lists.js";
import { badge, described, removeButton, status } from "../ui/parts.js";
import { later, region } from "../ui/states.js";
import { count, label } from "../ui/words.js";

/** @typedef {{object: Ref} | {tag: string, value: string | null}} Target */

/** @param {Target} target */
function nameOf(target) {
  if ("object" in target) return target.object.fullName;
  return target.value === null ? `the tag ${target.tag}` : `the tag ${target.tag} = ${target.value}`;
}

/**
 * @param {string} metalake
 * @param {Target} target
 * @param {object} change
 */
function associate(metalake, target, change) {
  if ("object" in target) return mutate("associatePolicies", { metalake, object: refOf(target.object), ...change });
  return mutate("associateTagPolicies", { metalake, ...target, ...change });
}

/**
 * Whether there may be a policy that the caller can attach.
 * @param {Context} context
 */
export async function mayAttachPolicies({ metalake, holds }) {
  if (holds("APPLY_POLICY")) return true;
  /** @type {{policies: Page<{callerCanApply: boolean}>}} */
  const { policies } = await request(
    `query($metalake: String!) { policies(metalake: $metalake, first: 1000) { ${pageInfo} nodes { callerCanApply } } }`,
    { metalake },
  );
  return policies.pageInfo.hasNextPage || policies.nodes.some((policy) => policy.callerCanApply);
}

/**
 * A change to a policy's attachments, as a simulation takes it.
 * @param {"attachTo" | "detachFrom"} change
 * @param {Target} target
 */
function simulated(change, target) {
  return "object" in target ? { [change]: [refOf(target.object)] } : { [`${change}Tags`]: [target] };
}

/**
 * Words for how many objects a change to a policy affects.
 * @param {string} metalake
 * @param {string} name
 * @param {object} change members of a SimulatePolicyChangeInput
 */
export async function affected(metalake, name, change) {
  const input = { metalake, name, ...change };
  /** @type {{simulatePolicyChange: {affected: Count, affectedColumnCount: number | null} | null}} */
  const data = await request(
    "query($input: SimulatePolicyChangeInput!) { simulatePolicyChange(input: $input) { affected(first: 0) { totalCount } affectedColumnCount } }",
    { input },
  );
  const simulation = found(data.simulatePolicyChange, `The policy "${name}"`);
  const [objects, columns] = [simulation.affected.totalCount, simulation.affectedColumnCount];
  const counts = [(objects !== 0 || columns === 0) && count(objects, "object"), columns !== 0 && count(columns, "tagged column")];
  return counts.filter(Boolean).join(" and ");
}

const offeredQuery = `query($metalake: String!, $filter: PolicyFilter, $after: String) {
  policies(metalake: $metalake, filter: $filter, after: $after) { ${pageInfo} nodes { ${policySummary} } }
}`;

/**
 * @param {Context} context
 * @param {Field<Target>} where its node says more about the target
 * @param {(policy: string) => boolean} [attached] for a tag, which the server does not filter by
 */
export function attachPolicies({ metalake, refresh }, where, attached = () => false) {
  /** @type {Map<string, PolicySummary>} */
  const chosen = new Map();
  const options = h("div", "options");
  const preview = region(h("div", { className: "preview", role: "status" }));
  const search = searchBox("Search policies", "", offer);

  /** @param {PolicySummary} policy */
  async function reach({ name, enabled }) {
    if (!enabled) return `${name} is disabled, and will reach nothing until it is enabled.`;
    return `${name} will newly reach ${await affected(metalake, name, simulated("attachTo", where.get()))} that you may see.`;
  }

  // The words stay until the next are there, so that nothing moves under the pointer.
  const showPreview = () =>
    preview.show(async () => (await Promise.all([...chosen.values()].map(reach))).map((words) => h("div", {}, words)));

  /** @param {PolicySummary} policy */
  function option(policy) {
    const box = h("input", { type: "checkbox", ariaLabel: policy.name, checked: chosen.has(policy.name) });
    box.onchange = () => {
      if (box.checked) chosen.set(policy.name, policy);
      else chosen.delete(policy.name);
      showPreview();
    };
    return h(
      "label",
      "option",
      box,
      described(policy.name, policy.comment),
      !policy.enabled && status(false),
      badge(label(policy.policyType)),
    );
  }

  function offer() {
    const target = where.get();
    const filter = { search: search.get(), searchComments: true, notAppliedTo: "object" in target ? refOf(target.object) : null };
    /** @param {string | null} after */
    const source = async (after) => {
      /** @type {{policies: Page<PolicySummary>}} */
      const { policies } = await request(offeredQuery, { metalake, filter, after });
      return { ...policies, nodes: policies.nodes.filter((policy) => policy.callerCanApply && !attached(policy.name)) };
    };
    fill(
      options,
      pagedList(option, source, filter.search ? "No policy matches." : "Every policy that you may attach applies here already."),
    );
  }

  where.node.oninput = showPreview;
  offer();
  ask(
    {
      title: `Attach to ${nameOf(where.get())}`,
      submit: "Update policies",
      send: async (reason) => {
        if (chosen.size === 0) throw new Error("Choose at least one policy.");
        await associate(metalake, where.get(), { policiesToAdd: [...chosen.keys()], reason });
      },
      done: "Policies updated",
      next: refresh,
    },
    where.node,
    group("Policies", search.node, options),
    preview.node,
  );
}

/**
 * @param {Context} context
 * @param {string} name of the policy
 * @param {Target} target
 */
export function detachButton({ metalake, refresh }, name, target) {
  const words = `Detach ${name} from ${nameOf(target)}`;
  return removeButton(words, () =>
    ask(
      {
        title: `${words}?`,
        submit: "Detach",
        danger: true,
        send: (reason) => associate(metalake, target, { policiesToRemove: [name], reason }),
        done: `Detached ${name}`,
        next: refresh,
      },
      later(async () =>
        h("p", {}, `Of what you may see, it will stop acting on ${await affected(metalake, name, simulated("detachFrom", target))}.`),
      ),
    ),
  );
}
