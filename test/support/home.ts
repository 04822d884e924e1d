import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { startAdapter } from "../../adapters/devices/index.ts";
import { connect } from "../../client/index.ts";
import { runHome } from "../../services/app/index.ts";
import { readConfig } from "../../services/home/config.ts";
import { homeAt } from "../../services/home/layout.ts";
import { readSkill } from "../../services/home/skill-folder.ts";
import { testClock } from "./clock.ts";
import { configWith, UNLOCK } from "./config.ts";
import { folder, movesIn, ROOT } from "./files.ts";

export function memoryLog() {
  const lines = [];
  const at = (level) => (fields, msg) => void lines.push({ level, ...fields, msg });
  return { lines, debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}

export const idsOf = (status) => status.failed.map(({ id }) => id);

/** A real home, with its own nats-server and SQLite file, that stops when the test ends. */
export async function startHome(changes = {}, { skills = ["lock", "relay"], files = {} } = {}) {
  let config = configWith(changes);
  const paths = homeAt(folder({ "skillguard.yaml": config, ...files }));
  const clock = testClock();
  const log = memoryLog();
  let clients = new Map();
  let running = await runHome(paths, clock, log);

  function as(id) {
    if (!clients.has(id)) clients.set(id, connect({ credential: paths.credential(id) }));
    return clients.get(id);
  }

  const home = {
    paths,
    clock,
    log,
    as,
    call: async (id, operation, input = {}) => (await as(id)).call(operation, input),
    send: async (id, draft) => (await as(id)).send(draft),
    command: async (id, action, options = {}) => (await as(id)).command(action, options),
    observe: async (id, fact, value, options = {}) => (await as(id)).observe(fact, value, options),
    grant: (terms = {}) => home.call("owner", "lease.grant", { grantee: "porter", scope: [UNLOCK], ...terms }),
    audit: (filter = {}) => home.call("owner", "audit.list", { limit: 1000, ...filter }),
    ended: (id) => home.call("owner", "task.get", { id, wait_sec: 20 }),
    credential: (id) => JSON.parse(readFileSync(paths.credential(id), "utf8")),
    moves: () => movesIn(paths.dir),
    install: (policy, name = "test") =>
      home.call("owner", "skill.add", { name, policy: JSON.stringify(policy), confirm: true }),
    deviceState: async (id) => (await home.call("owner", "state")).devices.find((device) => device.id === id).state,

    alerts: async () => (await home.audit({ kind: "alert" })).map(({ cause, subject }) => `${cause} ${subject}`),

    /** Lets time pass with the adapter heard from throughout, as it would be. */
    async pass(seconds) {
      for (let left = seconds; left > 0; left -= 20) {
        clock.advance(Math.min(left, 20));
        await home.call("house", "hello");
      }
    },

    /** Everything that porter needs to open the door. */
    async welcome(terms = {}) {
      await home.observe("phone", "presence", true);
      return home.grant(terms);
    },

    /** A list that fills with whatever reaches an inbox. */
    async inboxOf(id) {
      const mail = [];
      await (await as(id)).receive((envelope) => void mail.push(envelope));
      return mail;
    },

    async startAdapter(disguise = (client) => client, id = "house") {
      const adapter = startAdapter(readConfig(paths).adapters.get(id), paths.dir, log);
      onTestFinished(adapter.stop);
      await adapter.serve(disguise(await as(id)));
      return adapter;
    },

    edit(more) {
      config = configWith(more, config);
      writeFileSync(paths.config, JSON.stringify(config));
    },

    reload(more = {}) {
      home.edit(more);
      return home.call("owner", "reload");
    },

    async stop() {
      const open = await Promise.allSettled(clients.values());
      clients = new Map();
      await Promise.all(open.map(({ value }) => value?.close()));
      await running.stop();
    },

    async restart(whileDown = () => {}) {
      await home.stop();
      await whileDown();
      running = await runHome(paths, clock, log);
    },
  };
  onTestFinished(home.stop);

  for (const name of skills)
    await home.call("owner", "skill.add", { ...readSkill(join(ROOT, "policies", name)), confirm: true });
  return home;
}

export function envelope(sender_id, fields = {}) {
  const id = fields.id ?? crypto.randomUUID();
  const command = { type: "command", recipient_id: "front_door", task_id: id, payload: { action: UNLOCK } };
  return { v: 1, id, sender_id, timestamp: 0, ...command, ...fields };
}
