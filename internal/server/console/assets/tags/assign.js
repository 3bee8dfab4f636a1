// Putting tags on objects, and taking them off.

/** @import { Context, Page, Ref } from "../types.js" */
/** @import { Field } from "../ui/fields.js" */
import { mutate } from "../api.js";
import { fetchObject } from "../explore/object.js";
import { listed } from "../metalake.js";
import { refOf } from "../types.js";
import { h, newId } from "../ui/dom.js";
import { group, optional } from "../ui/fields.js";
import { ask } from "../ui/forms.js";
import { pagedList } from "../ui/lists.js";
import { described, removeButton } from "../ui/parts.js";
import { later, region } from "../ui/states.js";
import { count } from "../ui/words.js";

const mostAtOnce = 1000;

/** @typedef {{name: string, comment: string | null, callerCanApply: boolean}} Offered */

/**
 * @param {string} metalake
 * @param {string | null} after
 */
async function applicable(metalake, after) {
  /** @type {Page<Offered>} */
  const tags = await listed(metalake, "tags", "name comment callerCanApply", after);
  return { ...tags, nodes: tags.nodes.filter((tag) => tag.callerCanApply) };
}

/**
 * Whether there may be a tag that the caller can assign.
 * @param {Context} context
 */
export async function mayAssignTags({ metalake, isMember }) {
  if (!isMember) return false;
  const tags = await applicable(metalake, null);
  return tags.nodes.length > 0 || tags.pageInfo.hasNextPage;
}

/**
 * @param {Context} context
 * @param {Ref[]} objects
 */
export function assignTag({ metalake, refresh }, objects) {
  const only = objects.length === 1 ? objects[0] : undefined;
  const radios = newId();
  const details = region();
  /** @type {{name: string, value: Field<string | null>} | null} */
  let chosen = null;
  let latest = "";

  /**
   * Starts from the value that the tag has here, as a policy may be attached for just that value.
   * @param {string} name
   */
  function choose(name) {
    [chosen, latest] = [null, name];
    details.show(async () => {
      const now = only && (await tagOn(metalake, only, name));
      const hint = only
        ? now && `${name} applies here already. Another value changes which of its policies do.`
        : `Where ${name} is on one of them already, this replaces its value.`;
      const field = optional("Value", now?.value, { placeholder: "Optional", hint });
      if (latest === name) chosen = { name, value: field };
      return field.node;
    });
  }

  /** @param {Offered} tag */
  function option({ name, comment }) {
    return h(
      "label",
      "option",
      h("input", { type: "radio", name: radios, ariaLabel: name, onchange: () => choose(name) }),
      described(name, comment),
    );
  }

  const options = pagedList(option, (after) => applicable(metalake, after), "There is no tag that you may assign.");
  ask(
    {
      title: `Tag ${only?.fullName ?? count(objects.length, "object")}`,
      submit: "Assign tag",
      send: async (reason) => {
        if (!chosen) throw new Error("Choose a tag.");
        const tagsToAdd = [{ name: chosen.name, value: chosen.value.get() }];
        // Tagging again changes nothing, so after a failure all can be sent once more.
        for (let start = 0; start < objects.length; start += mostAtOnce) {
          await mutate("tagMetadataObjects", { metalake, objects: objects.slice(start, start + mostAtOnce).map(refOf), tagsToAdd, reason });
        }
      },
      done: "Tag assigned",
      next: refresh,
    },
    group("Tags", h("div", "options", options)),
    details.node,
  );
}

/**
 * @param {Context} context
 * @param {string} name of the tag
 * @param {Ref} object
 */
export function unassignButton({ metalake, refresh }, name, object) {
  const words = `Remove the tag ${name} from ${object.fullName}`;
  return removeButton(words, () =>
    ask(
      {
        title: `${words}?`,
        submit: "Remove",
        danger: true,
        send: (reason) => mutate("associateMetadataTags", { metalake, object: refOf(object), tagsToRemove: [name], reason }),
        done: `Removed the tag ${name}`,
        next: refresh,
      },
      later(async () => {
        /** @type {{parent: Ref | null}} */
        const { parent } = await fetchObject(metalake, object, "parent { type fullName }");
        const above = parent && (await tagOn(metalake, parent, name));
        if (!above) return h("p", {}, "The policies that come through it go with it, masks and filters too.");
        const value = above.value === null ? "without a value" : `with the value ${above.value}`;
        return h("p", {}, `It still inherits ${name} from above, ${value}, and keeps the policies for that.`);
      }),
    ),
  );
}

/**
 * Returns a tag as it applies to an object, if it does.
 * @param {string} metalake
 * @param {Ref} object
 * @param {string} name
 */
async function tagOn(metalake, object, name) {
  /** @type {{effectiveTags: {name: string, value: string | null}[]}} */
  const { effectiveTags } = await fetchObject(metalake, object, "effectiveTags { name value }");
  return effectiveTags.find((tag) => tag.name === name);
}
