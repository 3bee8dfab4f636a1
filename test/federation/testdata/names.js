// Prints every type and field that the type policies name.
import { typePolicies } from "./type-policies.js";

const named = Object.entries(typePolicies).map(([type, { fields }]) => [type, Object.keys(fields ?? {})]);
console.log(JSON.stringify(Object.fromEntries(named)));
