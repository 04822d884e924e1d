import type { Redirection } from "unbash";
import { ENDLESS_OUTPUT, noteExhaustion } from "../danger/exhaustion.ts";
import { isExact, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { pathIn, touch } from "../engine/process.ts";
import { forget } from "./assignments.ts";
import { perhaps, type Shell } from "./state.ts";
import { expand, fieldsOf, textOf } from "./words.ts";

interface OutputFile {
  path: string;
  append: boolean;
  descriptor: number | undefined;
}

/** Where output goes: to whatever reads the command's output, to a file, or somewhere that is not followed. */
type Destination = "caller" | OutputFile | "elsewhere";

/** The number of the descriptor that is redirected, or nothing if the shell chooses one. */
function descriptorOf({ descriptor, operator }: Redirection): number | undefined {
  if (!descriptor) return operator.startsWith("<") ? 0 : 1;
  return descriptor.type === "FileDescriptor" ? descriptor.value : undefined;
}

export const givesInput = (redirects: readonly Redirection[]) => redirects.some((one) => descriptorOf(one) === 0);

/**
 * Runs `body` with its input in place, and then notes where its output went, so that a file made here can be run later.
 */
export function redirecting(redirects: readonly Redirection[], shell: Shell, body: () => string): string {
  if (redirects.length === 0) return body();
  const { process } = shell;
  const files: OutputFile[] = [];
  let { stdin } = process;
  let stdout: Destination = "caller";
  /** Where other descriptors lead too, so that text which is not followed may arrive there. */
  const shared = new Set<Destination>();
  let mayFail = false;

  for (const redirect of redirects) {
    const descriptor = descriptorOf(redirect);
    const giveInput = (text: string) => {
      if (descriptor === 0) stdin = text;
    };
    if (redirect.descriptor?.type === "FileDescriptorVariable") forget(shell, redirect.descriptor.name);
    if (redirect.type === "HereDoc") {
      const text = redirect.body.parts ? textOf(redirect.body.parts, shell) : redirect.body.text;
      giveInput(redirect.operator === "<<-" ? text.replace(/^\t+/gm, "") : text);
      continue;
    }
    if (redirect.type === "HereString") {
      giveInput(`${expand(redirect.target, shell)}\n`);
      continue;
    }

    const fields = fieldsOf(redirect.target ? [redirect.target] : [], shell).items;
    const target = fields.length > 1 ? UNKNOWN_TEXT : (fields[0] ?? "");
    const copied = redirect.operator.endsWith("&") ? /^(\d+|-)-?$/.exec(target)?.[1] : undefined;
    mayFail ||= target !== "/dev/null" && !/^[-012]$/.test(copied ?? "");
    if (copied === "1" || /^\/dev\/(stdout|fd\/1)$/.test(target)) {
      if (descriptor !== 1) shared.add(stdout);
      giveInput(UNKNOWN_TEXT);
    } else if (copied !== undefined) {
      if (descriptor === 1) stdout = "elsewhere";
      giveInput(UNKNOWN_TEXT);
    } else if (redirect.operator === "<") {
      touch(process, "read", target);
      giveInput((isExact(target) && process.trace.disk.writtenAt(pathIn(process, target))) || UNKNOWN_TEXT);
    } else {
      if (redirect.operator === "<>") touch(process, "read", target);
      const file = { path: target, append: redirect.operator.endsWith(">>"), descriptor };
      files.push(file);
      if (descriptor === 1) stdout = file;
      if (redirect.operator.includes("&") || redirect.operator === "<>") shared.add(file);
      giveInput(UNKNOWN_TEXT);
    }
  }

  if (givesInput(redirects)) shell.process = { ...shell.process, stdin };
  // If a redirection fails, the command does not run.
  const output = mayFail ? perhaps(shell, body) : body();
  if (givesInput(redirects)) shell.process = { ...shell.process, stdin: process.stdin };

  const textAt = (place: Destination) => (shared.has(place) ? UNKNOWN_TEXT : place === stdout ? output : "");
  for (const file of files) {
    const before = file.append ? (process.trace.disk.writtenAt(pathIn(process, file.path)) ?? UNKNOWN_TEXT) : "";
    const content = file.descriptor === 1 ? process.trace.counted(before + textAt(file)) : UNKNOWN_TEXT;
    if (content.includes(ENDLESS_OUTPUT)) noteExhaustion(process, file.path === "/dev/null" ? "processors" : "disk");
    touch(process, "write", file.path, { content });
  }
  return textAt("caller");
}
