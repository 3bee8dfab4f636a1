/** @import { Context, Principal } from "../types.js" */
/** @import { Securable } from "./grantform.js" */
import { mutate } from "../api.js";
import { h } from "../ui/dom.js";
import { choice, line, record } from "../ui/fields.js";
import { ask } from "../ui/forms.js";
import { button, principal } from "../ui/parts.js";

export function ownerField() {
  return record("row", {
    name: line("New owner", "", { required: true }),
    type: choice("Who is a", { USER: "User", GROUP: "Group" }, "USER"),
  });
}

/**
 * @param {Context} context
 * @param {Securable} securable
 * @param {Principal} present
 */
export function changeOwnerButton({ metalake, refresh }, securable, present) {
  return button("Change owner", () => {
    const owner = ownerField();
    ask(
      {
        title: `Give away ${securable.name}`,
        submit: "Change owner",
        send: (reason) => mutate("setSecurableOwner", { metalake, securable, owner: owner.get(), reason }),
        done: "Owner changed",
        next: refresh,
      },
      h("p", {}, `${principal(present)} owns it now, and loses what only owning it allows.`),
      owner.node,
    );
  });
}
