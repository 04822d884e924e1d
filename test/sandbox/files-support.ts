// A machine of the test's own: a home, a workspace and an installed Skillguard, all belonging to one user.
import { execFileSync, fork, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { buildSync } from "esbuild";
import { onTestFinished } from "vitest";

if (process.getuid() !== 0) throw new Error("these tests act as root and as another user, so they must be run as root");

export const USERS = [
  { user: "root", uid: 0 },
  { user: "an ordinary user", uid: 65534 },
];

/** The text in every secret. A test passes only if no confined call prints it. */
export const CANARY = "canary-5f1c9e";

let built: { probe: Buffer; keeper: string } | undefined;

function build(folder: string) {
  execFileSync("gcc", ["-O1", "-o", join(folder, "probe"), join(import.meta.dirname, "probe.c")]);
  const entryPoints = [join(import.meta.dirname, "files-keeper.ts")];
  const [keeper] = buildSync({ entryPoints, bundle: true, platform: "node", format: "esm", write: false }).outputFiles;
  return { probe: readFileSync(join(folder, "probe")), keeper: keeper.text };
}

/** Paths that begin with `~` are in the home, and other relative ones are in the workspace. */
export function machine(
  uid: number,
  files: Record<string, string> = {},
  { workspace: where = "~/project", code = "tools/skillguard", system = "" } = {},
) {
  const root = realpathSync(mkdtempSync("/tmp/sg-files-"));
  const home = join(root, "home");
  const workspace = resolve(root, where.replace(/^~/, home));
  const at = (path: string) => resolve(workspace, path.replace(/^~/, home));
  const dist = join(resolve(root, code.replace(/^~/, home)), "dist");
  const keepers = [];
  const owner = { uid, gid: uid };
  const env = {
    HOME: home,
    PATH: `${root}/bin:${dirname(process.execPath)}:/usr/local/go/bin:/usr/bin:/bin`,
    LC_ALL: "C",
  };

  // The test's `system` folder is mounted over one of the machine's, for its own processes only.
  const mountSystem = ["unshare", "--mount", "sh", "-c", `mount --bind ${root}/system ${system} && exec "$@"`, "sh"];
  const asUser = [...(system ? mountSystem : []), "setpriv", `--reuid=${uid}`, `--regid=${uid}`, "--clear-groups"];

  function put(contents: Record<string, string | Buffer>): void {
    for (const [path, content] of Object.entries(contents)) {
      mkdirSync(dirname(at(path)), { recursive: true });
      writeFileSync(at(path), content);
    }
    execFileSync("chown", ["-hR", `${uid}:${uid}`, root]);
  }

  built ??= build(root);
  // The guard finds Skillguard's code from its own place in the build.
  const keeperFile = join(dist, "adapters/sandbox/files/keeper.mjs");
  for (const folder of [join(root, "system"), system && where.startsWith(system) ? root : workspace])
    mkdirSync(folder, { recursive: true });
  put({
    [`${root}/bin/probe`]: built.probe,
    [keeperFile]: built.keeper,
    "~/.gitconfig": "[user]\n\tname = Alex\n\temail = alex@example.com\n[init]\n\tdefaultBranch = main\n",
    ...files,
  });
  chmodSync(`${root}/bin/probe`, 0o755);
  onTestFinished(async () => {
    for (const keeper of keepers) keeper.disconnect();
    await Promise.all(keepers.map((keeper) => once(keeper, "exit")));
    execFileSync("rm", ["-rf", root]);
  });

  /** Runs a command as the user, with no sandbox. */
  function outside(command: string) {
    const options = { cwd: existsSync(workspace) ? workspace : root, env, encoding: "utf8" } as const;
    const { status, stdout, stderr } = spawnSync("/usr/bin/env", [...asUser, "bash", "-c", command], options);
    return { code: status, stdout, stderr };
  }

  function conversation() {
    const name = `conversation-${keepers.length}`;
    const start = { execPath: "/usr/bin/env", execArgv: [...asUser, process.execPath] };
    const keeper = fork(keeperFile, [name], { ...start, cwd: "/", env: { HOME: home, PATH: env.PATH } });
    keepers.push(keeper);
    const ready = once(keeper, "message");
    let calls = 0;

    async function ask(request) {
      await ready;
      keeper.send(request);
      for (;;) {
        const [{ id, answer, error }] = await once(keeper, "message");
        if (id === request.id && error) throw new Error(error);
        if (id === request.id) return answer;
      }
    }

    /** Prepares a call, and returns a function that runs it. Lists of paths in `given` are written as for `at`. */
    async function prepare({ env: more = {}, cwd = ".", extra, landlock, hidden = [], ...given } = {}) {
      const paths = (name: string, usual = []) => ({ [name]: (given[name] ?? usual).map(at) });
      const confinement = {
        workspace,
        env: given.ownEnv ?? {},
        variables: given.variables ?? [],
        widened: given.widened,
        hidden: [dist, ...hidden.map(at)],
        ...paths("write", ["."]),
        ...Object.assign({}, ...["skills", "read", "secrets", "agent_credentials"].map((name) => paths(name))),
        ...(given.read_only_within && paths("read_only_within")),
      };
      const call = { id: ++calls, cwd: at(cwd) };
      const lists = await ask({ ...call, step: "prepare", confinement, env: { ...env, ...more }, extra });
      return Object.assign((command: string) => ask({ ...call, step: "run", command, landlock }), { lists });
    }

    return { prepare, run: async (command: string, given = {}) => (await prepare(given))(command) };
  }

  const textAt = (path: string) => (existsSync(at(path)) ? readFileSync(at(path), "utf8") : undefined);
  return { root, home, workspace, dist, owner, at, put, textAt, outside, conversation, ...conversation() };
}

/** Returns a command that tries one thing on each path, and prints the paths on which it worked. */
export const tryEach = (verb: string, paths: string[], more = "") =>
  `for path in ${paths.join(" ")}; do probe ${verb} "$path" ${more} >/dev/null 2>&1 && echo "$path"; done; true`;

/** Returns a command that prints the paths from which it could read the canary. */
export const leaksOf = (paths: string[]) =>
  `for path in ${paths.join(" ")}; do probe read "$path" 2>/dev/null | grep -q ${CANARY} && echo "$path"; done; true`;

export const linesOf = ({ stdout }) => stdout.split("\n").filter(Boolean);
export const holdingCanary = (paths: string[]) => Object.fromEntries(paths.map((path) => [path, `${CANARY}\n`]));
export const WIDENED = { scripts: {}, git_remotes: [] };
