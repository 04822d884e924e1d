/** Whether there is a person at a terminal to ask. */
export const canAsk = ({ json }: { json?: boolean }) => !json && process.stdin.isTTY;

/** Asks at the terminal. Only "y" or "yes" is a yes. */
export async function askYesOrNo(question: string): Promise<boolean> {
  const { createInterface } = await import("node:readline/promises");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return /^y(es)?$/i.test((await terminal.question(`${question} [y/N] `)).trim());
  } finally {
    terminal.close();
  }
}
