/** @import { View } from "../types.js" */

import { findingsPage } from "../audit/findings.js";
import { review } from "../audit/review.js";
import { explore } from "../explore/explore.js";
import { catalogTree } from "../explore/tree.js";
import { accessLog } from "../logs/accesslog.js";
import { changeLog } from "../logs/changes.js";
import { policyList } from "../policies/list.js";
import { newPolicyPage, policyPage } from "../policies/page.js";
import { roleList } from "../roles/list.js";
import { rolePage } from "../roles/page.js";
import { tagList } from "../tags/list.js";
import { tagPage } from "../tags/page.js";
import { userList } from "../users/list.js";
import { userPage } from "../users/page.js";
import { access } from "./access.js";
import { overview } from "./overview.js";

/**
 * @typedef {object} Section
 * @property {string} title
 * @property {string} group
 * @property {string} icon
 * @property {View} view
 * @property {string[]} [needs] one of these privileges on the metalake
 * @property {boolean} [forOwners] it also serves someone who has no role, and only owns things
 * @property {(metalake: string) => HTMLElement} [aside] stays while the views of the section change
 */

/**
 * @param {View} list
 * @param {View} one
 * @returns {View}
 */
const listOr = (list, one) => (context) => (context.path.length > 0 ? one : list)(context);

/** @type {View} */
const policies = (context) => (context.params.has("new") ? newPolicyPage : policyList)(context);

/** By their names in URLs. @type {Map<string, Section>} */
export const sections = new Map([
  ["overview", { title: "Overview", group: "Data", icon: "overview", view: overview }],
  ["explore", { title: "Explore", group: "Data", icon: "explore", view: explore, aside: catalogTree, forOwners: true }],
  ["access", { title: "Access", group: "Data", icon: "access", view: access, forOwners: true }],
  ["policies", { title: "Policies", group: "Govern", icon: "policy", view: listOr(policies, policyPage), forOwners: true }],
  ["tags", { title: "Tags", group: "Govern", icon: "tag", view: listOr(tagList, tagPage) }],
  ["roles", { title: "Roles", group: "Govern", icon: "role", view: listOr(roleList, rolePage) }],
  ["users", { title: "Users", group: "Govern", icon: "user", view: listOr(userList, userPage), needs: ["MANAGE_GRANTS", "VIEW_AUDIT"] }],
  ["review", { title: "Review", group: "Audit", icon: "review", view: review }],
  ["findings", { title: "Findings", group: "Audit", icon: "finding", view: findingsPage }],
  ["changes", { title: "Change log", group: "Audit", icon: "changes", view: changeLog, needs: ["VIEW_AUDIT"] }],
  ["access-log", { title: "Access log", group: "Audit", icon: "log", view: accessLog, needs: ["VIEW_AUDIT"] }],
]);
