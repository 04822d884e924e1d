// Reads the flags that the host was started with. No hook event names them, so this works only where there is /proc.
import { readFileSync } from "node:fs";
import { attempt } from "./files.ts";

const readProc = (pid: unknown, part: string) => attempt(() => readFileSync(`/proc/${pid}/${part}`, "utf8")) ?? "";

/** Lists the words that follow any of these flags. The host is our parent or, with a shell between, our grandparent. */
export function valuesOfFlag(...flags: string[]): string[] {
  const grandparent = /^PPid:\s*(\d+)/m.exec(readProc(process.ppid, "status"))?.[1];
  return [process.ppid, grandparent]
    .flatMap((pid) => readProc(pid, "cmdline").split(/\0(?=-)/))
    .flatMap((option) => {
      const [name = "", ...words] = option.replace(/^([\w-]+)=/, "$1\0").split("\0");
      return flags.includes(name) ? words.filter(Boolean) : [];
    });
}
