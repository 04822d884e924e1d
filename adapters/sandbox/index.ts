// What a host needs in order to confine its shell calls: whether a sandbox works here, and the line that runs a command
// in it. The hook loads this file, so whatever tries or runs a sandbox is imported only when it is needed.
export { commandThroughRunner } from "./command-line.ts";
export { temporaryFolderOf } from "./folders.ts";
export { sandboxProblem, trySandbox } from "./problem.ts";
