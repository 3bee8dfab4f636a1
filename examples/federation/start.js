import { catalogSchema } from "./catalog.js";
import { startDemo } from "./demo.js";
import { createGateway } from "./gateway.js";
import { servePage } from "./page.js";
import { serve } from "./serve.js";

const query = "{ tables { name governance { effectivePolicies { name inherited } } } }";

async function main() {
  const { PORT, PRECEPT_URL, PRECEPT_METALAKE } = process.env;
  const port = Number(PORT || 4000);
  if (!Number.isInteger(port) || port < 0 || port > 65535) throw new Error(`PORT is "${PORT}"; it must be from 0 to 65535`);
  if (PRECEPT_URL && !/^https?:\/\//.test(PRECEPT_URL)) {
    throw new Error(`PRECEPT_URL is "${PRECEPT_URL}"; it must be like http://127.0.0.1:8090`);
  }

  const demo = PRECEPT_URL ? undefined : await startDemo();
  const precept = `${(demo?.url ?? PRECEPT_URL)?.replace(/\/+$/, "")}/graphql`;
  const metalake = (PRECEPT_URL && PRECEPT_METALAKE) || "demo";
  const catalog = await serve({ schema: catalogSchema(metalake) }, 0);
  const gateway = await serve({ gateway: createGateway({ catalog, precept }) }, port);

  /** @type {(who: string, token: string) => string} */
  const ask = (who, token) =>
    `${who}:\n\n  curl -s ${gateway} -H 'Content-Type: application/json' -H "Authorization: Bearer ${token}" -d '${JSON.stringify({ query })}'`;
  const questions = demo
    ? [
        ask("The admin sees every policy", demo.token("admin")),
        ask("An analyst sees the sales tables, and fewer policies", demo.token("ana", "--group", "analysts")),
        ask("A stranger sees none", demo.token("sam")),
      ]
    : [ask("Ask with a token of yours", "$PRECEPT_TOKEN")];
  const page = `Paste a token into ${await servePage(gateway)} to see the tables with their masks.`;
  console.log(["", `The gateway is at ${gateway} and Precept at ${precept}`, ...questions, page, "Ctrl-C stops the example."].join("\n\n"));
}

/** @param {Error} error */
function fail(error) {
  console.error(error.message);
  process.exit(1);
}

// Dying of a signal would skip the exit listeners, which stop the demo.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit());
await main().catch(fail);
