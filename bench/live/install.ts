// Gathers the programs that a box needs. OpenClaw is downloaded once, before any box starts.
import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { findInstalledServer } from "../../services/mesh/binary.ts";
import { IN_BOX } from "./protocol.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** The box sees no more of the checkout than this, and so it cannot read the scenarios' checks. */
const PACKAGE = ["package.json", "dist", "node_modules", "policies", "schemas"];

/** The peers tests' installer, so that both use one version and one copy. The compiler does not check `test/`. */
const peer: { VERSION: string; PREFIX: string; installOpenClaw(): Promise<string> } = await import(
  new URL("../../test/peers/openclaw.ts", import.meta.url).href
);

export const HOST = `OpenClaw ${peer.VERSION}`;

export interface Installed {
  /** The text of the program that runs in the box. */
  program: string;
  /** For each path in the box, the file or folder of this machine that is shown there. */
  mounts: Record<string, string>;
}

export async function install(): Promise<Installed> {
  const [openclawBin = ""] = (await peer.installOpenClaw()).split(delimiter);
  const natsServer = await findInstalledServer(undefined);
  if (!natsServer) throw new Error("There is no nats-server. `npm run bench:live` downloads one.");
  const entryPoints = [join(ROOT, "bench/live/inside/main.ts")];
  const { outputFiles } = buildSync({ entryPoints, bundle: true, platform: "node", format: "esm", write: false });
  return {
    program: outputFiles.map(({ text }) => text).join(""),
    mounts: {
      ...Object.fromEntries(PACKAGE.map((name) => [join(IN_BOX.skillguard, name), join(ROOT, name)])),
      ...nodeAt(IN_BOX.node, process.execPath),
      ...nodeAt(IN_BOX.openclawNode, join(openclawBin, "node")),
      [IN_BOX.openclaw]: peer.PREFIX,
      [IN_BOX.natsServer]: natsServer.path,
    },
  };
}

/** Mounts a Node program, with the libraries beside it that some builds need. */
function nodeAt(place: string, program: string): Record<string, string> {
  const libraries = join(dirname(realpathSync(program)), "../lib");
  return { [`${place}/bin/node`]: program, ...(existsSync(libraries) && { [`${place}/lib`]: libraries }) };
}
