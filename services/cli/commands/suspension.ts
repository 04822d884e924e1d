import type { Command } from "commander";

export function suspensionCommands(_program: Command): void {}
