/** @import { Context, Count, Page, Principal } from "../types.js" */
import { mutate } from "../api.js";
import { listed } from "../metalake.js";
import { go } from "../router.js";
import { line, optional, record } from "../ui/fields.js";
import { ask } from "../ui/forms.js";
import { pagedTable } from "../ui/lists.js";
import { button, described, page, principal, tagLink } from "../ui/parts.js";
import { count } from "../ui/words.js";

/** @typedef {{name: string, comment: string | null, owner: Principal, attachedPolicies: Count, attachedObjects: Count}} Tag */
export const tagFields =
  "name comment owner { type name } attachedPolicies(first: 0) { totalCount } attachedObjects(first: 0) { totalCount }";

/** @param {Context} context */
export function tagList(context) {
  const { metalake } = context;
  return page(
    {
      title: "Tags",
      about: "A tag classifies objects and columns, and brings its policies to all that carry it.",
      actions: context.holds("CREATE_TAG") && button("+ Tag", () => editTag(context, null), "primary"),
    },
    pagedTable(
      [
        ["Name", (tag) => described(tagLink(metalake, tag.name), tag.comment)],
        ["Policies", (tag) => count(tag.attachedPolicies.totalCount, "attachment")],
        ["Assigned to", (tag) => count(tag.attachedObjects.totalCount, "object")],
        ["Owner", (tag) => principal(tag.owner)],
      ],
      (after) => /** @type {Promise<Page<Tag>>} */ (listed(metalake, "tags", tagFields, after)),
      "There is no tag that you may see.",
    ),
  );
}

/**
 * @param {Context} context
 * @param {Tag | null} tag null for a new one
 */
export function editTag({ metalake, refresh }, tag) {
  const fields = record("stack", {
    name: line("Tag name", tag?.name ?? "", { required: true }),
    comment: optional("Comment", tag?.comment, { long: true }),
  });
  ask(
    {
      title: tag ? `Edit ${tag.name}` : "New tag",
      submit: tag ? "Save changes" : "Create tag",
      send: (reason) => {
        const input = { metalake, ...fields.get(), reason };
        return tag ? mutate("updateMetadataTag", { ...input, name: tag.name, newName: input.name }) : mutate("createMetadataTag", input);
      },
      done: tag ? "Tag saved" : "Tag created",
      next: () => (fields.get().name === tag?.name ? refresh() : go([metalake, "tags", fields.get().name])),
    },
    fields.node,
  );
}
