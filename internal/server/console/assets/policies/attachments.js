/** @import { Context, Page, Ref } from "../types.js" */
/** @import { Policy } from "./form.js" */
import { found, pageInfo, request } from "../api.js";
import { h } from "../ui/dom.js";
import { pagedTable } from "../ui/lists.js";
import { muted, objectLink, section, tagLink } from "../ui/parts.js";
import { label } from "../ui/words.js";
import { detachButton } from "./attach.js";

/** @typedef {{tag: {name: string, callerCanAttachPolicies: boolean}, value: string | null}} TagAttachment */

/**
 * @param {Context} context
 * @param {Policy} policy
 */
export function attachments(context, { name, global, callerCanApply }) {
  const { metalake } = context;

  /**
   * @template T
   * @param {string} field
   * @param {string} selection
   * @param {string | null} after
   */
  async function fetchPage(field, selection, after) {
    const query = `query($metalake: String!, $name: String!, $after: String) {
      policy(metalake: $metalake, name: $name) { page: ${field}(after: $after) { ${pageInfo} totalCount nodes { ${selection} } } }
    }`;
    /** @type {{policy: {page: Page<T>} | null}} */
    const { policy } = await request(query, { metalake, name, after });
    return found(policy, `The policy "${name}"`).page;
  }

  const objects = pagedTable(
    [
      ["Object", (object) => objectLink(metalake, object)],
      ["Type", (object) => label(object.type)],
      callerCanApply && ["", (object) => detachButton(context, name, { object }), "end"],
    ],
    (after) => /** @type {Promise<Page<Ref>>} */ (fetchPage("attachedObjects", "type fullName", after)),
    "It is attached to no object that you may see. Attach it in Explore.",
  );
  const tags = pagedTable(
    [
      ["Tag", ({ tag }) => tagLink(metalake, tag.name)],
      ["Value", ({ value }) => value ?? muted("Any")],
      callerCanApply && [
        "",
        ({ tag, value }) => tag.callerCanAttachPolicies && detachButton(context, name, { tag: tag.name, value }),
        "end",
      ],
    ],
    (after) => /** @type {Promise<Page<TagAttachment>>} */ (fetchPage("attachedTags", "value tag { name callerCanAttachPolicies }", after)),
    "It is attached to no tag that you may see.",
  );
  return h(
    "div",
    "sections",
    global && h("p", "notice", "It is global, so it reaches every object without being attached."),
    section({ title: "Objects" }, objects),
    section({ title: "Tags" }, tags),
  );
}
