// Adds to skillguard.yaml. What its owner wrote keeps its very bytes, and the file is changed whole or not at all.
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { messageOf, SkillguardError } from "../../core/base/errors.ts";
import type { JsonObject } from "../../core/base/json.ts";
import { loadConfig } from "../../core/config/load.ts";
import type { Config } from "../../core/config/resolve.ts";
import { decodeAsWritten, decodeText, encodeLike } from "../../core/input/decode.ts";
import { FileError } from "../../core/input/issues.ts";
import { mergeIntoYaml } from "../../core/input/yaml-merge.ts";
import { syncFolder } from "./files.ts";
import type { Home } from "./layout.ts";

/** An edit that has been worked out, and whose result is a valid config. */
export interface ConfigEdit {
  before: Config;
  after: Config;
  write(): void;
  undo(): void;
}

const BY_HAND = "Without --write, the command prints the lines, and you can add them yourself";

export function planConfigEdit(home: Home, additions: JsonObject): ConfigEdit {
  const refusal = (why: string) =>
    new SkillguardError("invalid", `${home.config} was left as it is: ${why}. ${BY_HAND}`);
  const configIn = (bytes: Uint8Array) => loadConfig(decodeText(bytes, home.config), home.config);

  // A config may be a link into a folder that is under version control. The link stays, and its target changes.
  const file = realpathSync(home.config);
  const original = readFileSync(file);
  const before = configIn(original);
  const text = mergeIntoYaml(decodeAsWritten(original, home.config), additions);
  if (text === undefined) {
    throw refusal("a section that would grow is shared through a YAML anchor, or is empty but for a comment in braces");
  }
  const edited = encodeLike(original, text);

  function replace(expected: Uint8Array, next: Uint8Array): void {
    if (!readFileSync(file).equals(expected)) throw refusal("something else has just changed it");
    try {
      replaceFile(file, next);
    } catch (cause) {
      throw refusal(`it cannot be replaced (${messageOf(cause)})`);
    }
  }

  try {
    const after = configIn(edited);
    return { before, after, write: () => replace(original, edited), undo: () => replace(edited, original) };
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    throw refusal(`the result would not be valid (${error.problems[0]?.message})`);
  }
}

/** Replaces a file in one step, and keeps its owner and mode. The gateway may run as another user than we do. */
function replaceFile(file: string, bytes: Uint8Array): void {
  accessSync(file, constants.W_OK);
  const { mode, uid, gid } = statSync(file);
  const draft = `${file}.${process.pid}.new`;
  try {
    writeFileSync(draft, bytes, { mode: 0o600, flush: true });
    chownSync(draft, uid, gid);
    chmodSync(draft, mode);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
  syncFolder(dirname(file));
}
