// Starts programs in the box. None needs stopping, because they all end with the box.
import { execFile, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { IN_BOX } from "../protocol.ts";

const SKILLGUARD = `${IN_BOX.skillguard}/dist/services/cli/main.js`;

interface RunOptions {
  cwd?: string;
  /** The exit codes, beside 0, that are answers and not faults. */
  answersWith?: number[];
}

export function runProgram(
  program: string,
  args: string[],
  { cwd, answersWith = [] }: RunOptions = {},
): Promise<{ code: number; stdout: string }> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd }, (error, stdout) => {
      const code = error ? error.code : 0;
      if (typeof code === "number" && [0, ...answersWith].includes(code)) resolve({ code, stdout });
      else reject(error);
    });
  });
}

export const skillguard = (args: string[], options?: RunOptions) => runProgram("node", [SKILLGUARD, ...args], options);

/** Starts a server, and waits until `isReady`. If the server ever ends, so does the box. */
export async function startServer(
  program: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  isReady: (said: string) => boolean | Promise<boolean>,
): Promise<void> {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  let said = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said = (said + text).slice(-3000)));
  child.on("exit", () => {
    console.error(`${args.join(" ")} ended. It said: ${said}`);
    process.exit(1);
  });
  while (!(await isReady(said))) await sleep(250);
}

export const startGateway = (home: string) =>
  startServer("node", [SKILLGUARD, "up", "--home", home], { NATS_SERVER_BIN: IN_BOX.natsServer }, (said) =>
    said.includes("Skillguard is running"),
  );
