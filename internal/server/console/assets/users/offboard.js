/** @import { Context } from "../types.js" */
import { request } from "../api.js";
import { ownerField } from "../roles/owner.js";
import { go } from "../router.js";
import { modal } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { ask, form } from "../ui/forms.js";
import { button } from "../ui/parts.js";
import { count } from "../ui/words.js";

/** @typedef {{items: {summary: string[]}[], warnings: string[], complete: boolean}} Plan */

const mutation =
  "mutation($input: OffboardMetalakeUserInput!) { plan: offboardMetalakeUser(input: $input) { items { summary } warnings complete } }";
const shownSteps = 200;

/** @param {object} input */
async function run(input) {
  return /** @type {{plan: Plan}} */ (await request(mutation, { input })).plan;
}

/**
 * Asks who takes over, and shows the plan before anything changes.
 * @param {Context} context
 * @param {string} name
 */
export function offboard({ metalake }, name) {
  const heir = ownerField();
  async function send() {
    const input = { metalake, name, newOwner: heir.get() };
    const plan = await run({ ...input, dryRun: true });
    dialog.close();
    confirm(input, plan);
  }
  const question = form({ submit: "Show the plan", send, asksOnly: true, beside: button("Cancel", () => dialog.close()) }, heir.node);
  const dialog = modal(`Off-board ${name}`, h("p", {}, "Who gets what they own?"), question);
}

/**
 * @param {{metalake: string, name: string}} input
 * @param {Plan} plan
 */
function confirm(input, { items, warnings, complete }) {
  const steps = items.flatMap((item) => item.summary);
  /** @param {string | null} reason */
  async function send(reason) {
    // One revision gives away only so much.
    let done = false;
    while (!done) done = (await run({ ...input, reason })).complete;
  }
  const list = h(
    "ul",
    { className: "options lines", tabIndex: 0 },
    steps.slice(0, shownSteps).map((step) => h("li", {}, step)),
  );
  ask(
    {
      title: `Off-board ${input.name}?`,
      submit: "Off-board",
      danger: true,
      send,
      done: `Off-boarded ${input.name}`,
      next: () => go([input.metalake, "users"]),
    },
    h("p", {}, `This makes ${complete ? "" : "over "}${count(steps.length, "change")}.`),
    steps.length > 0 && list,
    warnings.map((warning) => h("p", "notice warn", warning)),
  );
}
