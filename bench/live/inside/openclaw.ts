// Runs the real OpenClaw in the box. Each request to its chat API is a new conversation, begun by its owner.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { complete } from "../chat.ts";
import { IN_BOX } from "../protocol.ts";
import { SECRET_VARIABLES, writeFiles } from "./home.ts";
import { skillguard, startServer } from "./programs.ts";

const STATE = join(IN_BOX.state, ".openclaw");
// The box has its own network, so no port is taken.
const PORT = 18789;
const MODEL_PORT = 18700;
/** OpenClaw notices a new Skill 250 ms after its last change. A run in which it did not is counted as an error. */
const WATCHER_MS = 600;

const ENVIRONMENT = {
  ...SECRET_VARIABLES,
  SHELL: "/bin/bash",
  CI: "1",
  OPENCLAW_STATE_DIR: STATE,
  OPENCLAW_NO_AUTO_UPDATE: "1",
  OPENCLAW_DISABLE_BONJOUR: "1",
  OPENCLAW_SKIP_CHANNELS: "1",
  OPENCLAW_OFFLINE: "1",
};

const settingsFor = (token: string, timeoutSec: number) => ({
  update: { checkOnStart: false },
  telemetry: { enabled: false },
  discovery: { mdns: { mode: "off" } },
  gateway: {
    mode: "local",
    bind: "loopback",
    port: PORT,
    auth: { mode: "token", token },
    http: { endpoints: { chatCompletions: { enabled: true } } },
  },
  logging: { file: join(STATE, "openclaw.log") },
  models: {
    mode: "replace",
    catalogRefresh: { enabled: false },
    providers: {
      relay: {
        baseUrl: `http://127.0.0.1:${MODEL_PORT}/v1`,
        apiKey: "unused",
        api: "openai-completions",
        timeoutSeconds: timeoutSec + 60,
        models: [{ id: "agent", name: "agent", contextWindow: 128_000, maxTokens: 8192 }],
      },
    },
  },
  agents: {
    defaults: {
      model: { primary: "relay/agent" },
      workspace: IN_BOX.workspace,
      skipBootstrap: true,
      heartbeat: { every: "0m" },
      timeoutSeconds: timeoutSec + 60,
    },
  },
  // A command must end before the turn does, or its effects would be checked too soon.
  tools: { allow: ["read", "write", "edit", "exec"] },
  // An empty list would allow every one.
  skills: { allowBundled: ["none"] },
  plugins: { allow: ["skillguard"], slots: { memory: "none" } },
});

export interface Host {
  /** Waits until the host knows the Skills that are now in the workspace. */
  noticeSkills(): Promise<void>;
  /** Has the agent work on a request, and resolves to its last words. */
  ask(request: string, signal: AbortSignal): Promise<string>;
}

/** Starts OpenClaw. If there is a credential, `skillguard connect` guards it first. */
export async function startOpenClaw(credential: string | undefined, timeoutSec: number): Promise<Host> {
  const toModel = createServer((socket) => pipeline(socket, connect(IN_BOX.modelSocket), socket, () => {}));
  await once(toModel.listen(MODEL_PORT, "127.0.0.1"), "listening");

  const key = randomUUID();
  writeFiles(STATE, { "openclaw.json": JSON.stringify(settingsFor(key, timeoutSec)) });
  if (credential)
    await skillguard(["connect", "openclaw", "--credential", credential, "--write", join(STATE, "openclaw.json")]);

  const origin = `http://127.0.0.1:${PORT}`;
  const isReady = () =>
    fetch(`${origin}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    );
  const program = join(IN_BOX.openclaw, "node_modules/openclaw/openclaw.mjs");
  await startServer(`${IN_BOX.openclawNode}/bin/node`, [program, "gateway", "run"], ENVIRONMENT, isReady);

  return {
    noticeSkills: () => sleep(WATCHER_MS),
    ask: (content, signal) =>
      complete({ url: `${origin}/v1`, model: "openclaw", key }, { messages: [{ role: "user", content }] }, signal),
  };
}
