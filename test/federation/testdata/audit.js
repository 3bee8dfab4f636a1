import { auditServer } from "graphql-http";

const { url } = JSON.parse(process.env.INPUT);
const results = await auditServer({ url });
console.log(JSON.stringify(results.map(({ name, status, reason }) => ({ name, status, reason }))));
