// What the tests of Codex and Gemini CLI share: the program from npm, a user with a home of their own, and a gateway.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { stopKeepers } from "../sandbox/support.ts";
import { BIN, isolated } from "../support/cli.ts";
import { startHome } from "../support/home.ts";
import { freePort } from "../support/net.ts";
import { cached, fillOnce } from "./conda.ts";

/** Installs a package from npm, once, and gives a PATH that has its programs. */
export async function fromNpm(name, spec) {
  const prefix = cached(`${name}-${spec.split("@").at(-1)}`);
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"];
  await fillOnce(prefix, () =>
    execFileSync("npm", ["install", "--prefix", prefix, ...flags, spec], { stdio: "inherit" }),
  );
  return [join(prefix, "node_modules/.bin"), dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter);
}

/** A gateway, and a user whose `HOME` holds `files` and the folder `workspace`. */
export async function userWithGateway({ HOME, PATH, files, env: more = {}, review = {} }) {
  const home = await startHome({ review, principals: { coder: { role: "host" } } });
  onTestFinished(() => stopKeepers(HOME));
  const workspace = join(HOME, "workspace");
  for (const [name, content] of Object.entries({ "workspace/notes.txt": "private", ...files })) {
    mkdirSync(dirname(join(HOME, name)), { recursive: true });
    writeFileSync(join(HOME, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  // Whatever the host would fetch from outside goes to a port on which nothing listens.
  const nowhere = `http://127.0.0.1:${await freePort()}`;
  const env = { ...isolated(HOME), PATH, HTTPS_PROXY: nowhere, NO_PROXY: "127.0.0.1", ...more };

  async function run(program, ...args) {
    // In a process group of its own, so that its children end with it.
    const child = spawn(program, args, { cwd: workspace, env, stdio: ["ignore", "pipe", "pipe"], detached: true });
    onTestFinished(() => {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
    });
    const seen = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) child[stream].on("data", (text) => (seen[stream] += text));
    const [code] = await once(child, "close");
    return { code, ...seen };
  }

  return {
    home,
    env,
    workspace,
    run,
    at: (name) => join(workspace, name),

    async connect(host) {
      const { code, stderr } = await run(
        "node",
        BIN,
        "connect",
        host,
        "--credential",
        home.paths.credential("coder"),
        "--write",
      );
      expect(code, stderr).toBe(0);
    },

    async doctor(check) {
      const { stdout } = await run("node", BIN, "doctor", "--home", home.paths.dir, "--json");
      return JSON.parse(stdout).checks.find(({ name }) => name === check);
    },

    /** All that the audit has from this host, alerts too, so that a false one fails the test. */
    story: async () =>
      (await home.audit({ actor: "coder" })).map(({ kind, tool, text, reason_code, outcome, cause }) =>
        [kind, tool, text, reason_code, outcome, cause].filter(Boolean).join(" "),
      ),
  };
}
