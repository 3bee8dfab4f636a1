/** @import { Route } from "../router.js" */
/** @import { Principal } from "../types.js" */
import { mutate, request } from "../api.js";
import { go, href } from "../router.js";
import { line, optional, record } from "../ui/fields.js";
import { ask } from "../ui/forms.js";
import { table } from "../ui/lists.js";
import { button, described, link, page, principal } from "../ui/parts.js";
import { loading } from "../ui/states.js";

/**
 * Goes on to the caller's metalake if they have just one, and otherwise returns null.
 * @param {Route} from
 */
export async function onlyMetalake(from) {
  /** @type {{metalakes: {name: string}[]}} */
  const { metalakes } = await request("{ metalakes { name } }");
  const [only, other] = metalakes;
  if (!only || other || !from.isCurrent()) return null;
  location.replace(href([only.name, "overview"]));
  return Object.assign(loading(), { ariaBusy: "true" });
}

export async function metalakesPage() {
  /** @type {{governanceCaller: {isServiceAdmin: boolean}, metalakes: {name: string, comment: string | null, owner: Principal}[]}} */
  const data = await request("{ governanceCaller { isServiceAdmin } metalakes { name comment owner { type name } } }");
  const { isServiceAdmin } = data.governanceCaller;
  return page(
    {
      title: "Metalakes",
      about: "Each has its own catalogs, policies and roles.",
      actions: isServiceAdmin && button("+ Metalake", create, "primary"),
    },
    table(
      [
        ["Name", ({ name, comment }) => described(link([name, "overview"], name), comment)],
        ["Owner", ({ owner }) => principal(owner)],
      ],
      data.metalakes,
      isServiceAdmin ? "There is no metalake yet." : "You have no role in any metalake. Ask its owner for one.",
    ),
  );
}

function create() {
  const fields = record("stack", {
    name: line("Metalake name", "", { required: true }),
    comment: optional("Comment", null, { long: true }),
  });
  ask(
    {
      title: "New metalake",
      submit: "Create metalake",
      send: (reason) => mutate("createMetalake", { ...fields.get(), reason }),
      done: "Metalake created",
      next: () => go([fields.get().name, "overview"]),
    },
    fields.node,
  );
}
