import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

/**
 * Builds Precept from this checkout and runs `precept demo`. The server and its data end with this process.
 * @returns {Promise<{ url: string, token: (...args: string[]) => string }>} token takes the arguments of `precept token`
 */
export async function startDemo() {
  const folder = mkdtempSync(join(tmpdir(), "precept-federation-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const binary = build(folder);

  // A PRECEPT_ variable meant for another server could put the sample data in that server's database.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("PRECEPT_")));
  const options = { cwd: folder, env };
  const server = spawn(binary, ["demo", "--listen", "127.0.0.1:0"], { ...options, stdio: ["ignore", "pipe", "inherit"] });
  process.prependListener("exit", () => server.kill());

  for await (const line of createInterface({ input: server.stdout })) {
    const url = /PRECEPT_URL=(\S+)/.exec(line)?.[1];
    if (url) {
      return { url, token: (...args) => execFileSync(binary, ["token", ...args], { ...options, encoding: "utf8" }).trim() };
    }
  }
  throw new Error("precept demo ended before it was ready");
}

/** @param {string} folder where the binary goes */
function build(folder) {
  const root = fileURLToPath(new URL("../..", import.meta.url));
  console.error("Building Precept...");
  try {
    execFileSync("go", ["build", "-o", folder, "./cmd/precept"], { cwd: root, stdio: "inherit" });
  } catch (cause) {
    throw new Error(`cannot build Precept (${cause}); install Go, or set PRECEPT_URL to a running server`);
  }
  return join(folder, "precept");
}
