// A small keeper for the tests of the file guard. It is a process of its own, so that it can be another user.
import { once } from "node:events";
import { homedir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createFileGuard } from "../../adapters/sandbox/files/index.ts";
import { holdNamespaces } from "../../adapters/sandbox/linux/namespaces.ts";
import { FIRST_FREE_DESCRIPTOR } from "../../adapters/sandbox/platform.ts";
import { startConfined } from "../../adapters/sandbox/start.ts";

const home = homedir();
const state = join(home, ".local/state/skillguard");
const folder = join(state, process.argv[2]);
const temporary = join(folder, "tmp");
const guard = createFileGuard({ home, temporary, privateFolder: join(folder, "files"), caches: join(state, "caches") });
const namespaces = await holdNamespaces();
const prepared = new Map();

const steps = {
  prepare({ id, confinement, cwd, env, extra = [] }) {
    const files = guard.prepare(confinement, { cwd, env, extra, firstDescriptor: FIRST_FREE_DESCRIPTOR });
    prepared.set(id, files);
    return files.paths;
  },

  async run({ id, command, cwd, landlock = true }) {
    const files = prepared.get(id);
    const rules = {
      bwrapArgs: files.bwrapArgs,
      descriptors: files.descriptors,
      launcher: landlock ? files.launcher : [],
    };
    const launch = namespaces.launchCall(rules, { cwd, env: files.env });
    const { child } = startConfined(launch, ["/bin/bash", "-c", command], ["ignore", "pipe", "pipe", "ignore"]);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { code, stdout, stderr, undone: files.finish(), asks: files.explain(stderr) };
  },
};

process.on("message", async ({ step, ...request }) => {
  try {
    process.send({ id: request.id, answer: await steps[step](request) });
  } catch (error) {
    process.send({ id: request.id, error: error.stack });
  }
});
process.on("disconnect", () => namespaces.close());
process.send("ready");
