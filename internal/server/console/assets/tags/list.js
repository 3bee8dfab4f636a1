/** @import { Context, Count, Page, Principal } from "../types.js" */
import { mutate } from "../api.js";
import { listed, named } from "../metalake.js";
import { go, goRenamed } from "../router.js";
import { conflict } from "../ui/difference.js";
import { line, optional, record } from "../ui/fields.js";
import { ask } from "../ui/forms.js";
import { pagedTable } from "../ui/lists.js";
import { button, described, page, principal, tagLink } from "../ui/parts.js";
import { count } from "../ui/words.js";

/** @typedef {{id: string, name: string, comment: string | null, owner: Principal, attachedPolicies: Count, attachedObjects: Count}} Tag */
export const tagFields =
  "id name comment owner { type name } attachedPolicies(first: 0) { totalCount } attachedObjects(first: 0) { totalCount }";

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
  let expected = tag;

  async function compare() {
    const before = expected;
    /** @type {Tag} */
    const now = await named(metalake, "tag", tag?.name ?? "", tagFields);
    expected = now;
    return conflict({ comment: before?.comment ?? null }, { comment: now.comment }, now.id !== before?.id);
  }

  function next() {
    const path = [metalake, "tags", fields.get().name];
    if (!tag) return go(path);
    return fields.get().name === tag.name ? refresh() : goRenamed([metalake, "tags", tag.name], path);
  }

  ask(
    {
      title: tag ? `Edit ${tag.name}` : "New tag",
      submit: tag ? "Save changes" : "Create tag",
      send: (reason) => {
        const input = { metalake, ...fields.get(), reason };
        if (!expected) return mutate("createMetadataTag", input);
        const expectations = { expectedId: expected.id, expectedComment: expected.comment ?? "" };
        return mutate("updateMetadataTag", { ...input, ...expectations, name: expected.name, newName: input.name });
      },
      done: tag ? "Tag saved" : "Tag created",
      next,
      compare,
    },
    fields.node,
  );
}
