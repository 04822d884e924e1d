// Sets up a real host that `skillguard connect` has guarded, with a scripted model that speaks OpenAI's chat API.
import { delimiter, dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { folder } from "../support/files.ts";
import { userWithGateway } from "./command-line-host.ts";
import { startScriptedModel } from "./scripted-model.ts";

const PATH = [dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter);

/** Moves a table of files into a folder. */
export const under = (name, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [join(name, path), text]));

/** `userFiles` is given the model's URL, and returns the files of the user's home folder. `files` are the workspace's. */
export async function guardedHost(host, { scripts, userFiles, variables, files = {}, review }) {
  const model = await startScriptedModel(scripts);
  onTestFinished(model.stop);
  const HOME = folder({ "tmp/.keep": "" });
  const env = { TMPDIR: join(HOME, "tmp"), ...variables };
  const all = { ...userFiles(model.url), ...under("workspace", files) };
  const user = await userWithGateway({ HOME, PATH, files: all, env, review });
  await user.connect(host);

  /** A host exits with 0 even if every call was denied. */
  async function run(...command) {
    const { code, stdout, stderr } = await user.run(...command);
    expect(code, stdout + stderr).toBe(0);
  }
  return { ...user, HOME, model, run };
}
