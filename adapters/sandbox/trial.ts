// A program that runs one confined command. It prints why that failed and how to mend it, or nothing if it worked.
import { messageOf } from "../../core/base/errors.ts";

try {
  if (process.platform === "linux") await (await import("./linux/trial.ts")).tryOnLinux();
  else if (process.platform === "darwin") await (await import("./macos/trial.ts")).tryOnMacOs();
  else throw new Error(`There is no sandbox for ${process.platform}. On Windows, run the host in WSL 2.`);
} catch (error) {
  process.stdout.write(messageOf(error));
}
