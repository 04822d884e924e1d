import type { Redirection } from "unbash";
import { ANYTHING, isExact } from "../pattern.ts";
import { pathIn, touch } from "../process.ts";
import type { Shell } from "./state.ts";
import { type Expander, expand, textOf } from "./words.ts";

/** Runs `body` with its input in place, and then notes where its output went, so that a file made here can be run later. */
export function redirecting(
  redirects: readonly Redirection[],
  shell: Shell,
  expander: Expander,
  body: () => string,
): string {
  const { process } = shell;
  const outputs: { path: string; append: boolean; isStdout: boolean }[] = [];
  let { stdin } = process;

  for (const redirect of redirects) {
    if (redirect.type === "HereDoc") {
      const text = redirect.body.parts ? textOf(redirect.body.parts, expander) : redirect.body.text;
      stdin = redirect.operator === "<<-" ? text.replace(/^\t+/gm, "") : text;
      continue;
    }
    const target = expand(redirect.target, expander);
    if (redirect.type === "HereString") stdin = `${target}\n`;
    else if (redirect.operator.endsWith("&") && /^(\d+|-)$/.test(target)) continue;
    else if (redirect.operator === "<") {
      touch(process, "read", target);
      stdin = (isExact(target) && process.trace.disk.writtenAt(pathIn(process, target))) || ANYTHING;
    } else {
      const isStdout =
        !redirect.descriptor || (redirect.descriptor.type === "FileDescriptor" && redirect.descriptor.value === 1);
      outputs.push({ path: target, append: redirect.operator.endsWith(">>"), isStdout });
    }
  }

  shell.process = { ...process, stdin };
  const output = body();
  shell.process = { ...shell.process, stdin: process.stdin };
  for (const { path, append, isStdout } of outputs) {
    const before = append ? (process.trace.disk.writtenAt(pathIn(process, path)) ?? ANYTHING) : "";
    touch(process, "write", path, { content: isStdout ? expander.counted(before + output) : ANYTHING });
  }
  return outputs.some(({ isStdout }) => isStdout) ? "" : output;
}
