import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { type Json, type JsonObject, readPath } from "../../../core/base/json.ts";
import type { HomeAssistantConfig } from "../../../core/config/connections.ts";
import type { TemperatureUnit } from "../../../core/devices/temperature.ts";
import { AnyJson, parseAs, validate } from "../../../core/input/validate.ts";
import { type Move, NotMoved } from "../driver.ts";
import { type ConnectionContext, readConfiguredSecret } from "./context.ts";
import { withConnectTimeout } from "./dial.ts";
import { type JsonSocket, openJsonSocket } from "./json-socket.ts";
import { createLogin, type Login } from "./login.ts";
import { type Attempt, oneAtATime } from "./stay-connected.ts";

const STARTING_POLL_MS = 250;

const Entity = z.object({
  entity_id: z.string(),
  state: z.string(),
  attributes: z.record(z.string(), AnyJson).default({}),
  last_changed: z.string().optional(),
});

export type Entity = z.infer<typeof Entity>;

/** Is given an entity's current state, or why that is not available. `isEvent` is false for a snapshot. */
type EntityWatcher = (entity: Entity | { trouble: string }, isEvent: boolean) => void;

/** The connection to Home Assistant. */
export interface Hub {
  watch(entityId: string, watcher: EntityWatcher): void;
  states(): Promise<Entity[]>;
  /** Lists one of Home Assistant's registries, as Home Assistant sends it. */
  registry(name: "area" | "device" | "entity"): Promise<Json | undefined>;
  /** Returns the unit in which Home Assistant takes and reports every thermostat's temperatures. */
  temperatureUnit(): TemperatureUnit;
  /** Resolves when Home Assistant has run the service, which does not show that anything moved. */
  call(move: Move, service: string, entityId: string, data: JsonObject): Promise<void>;
}

const BANNED =
  "Home Assistant has probably banned this address after failed logins. Remove it from ip_bans.yaml there, and restart Home Assistant";

/** By translation key, the checks that Home Assistant makes on an entity before it runs a service, with what to do. */
const PRECHECKS = new Map<unknown, string>([
  ["add_default_code", ". Give the lock a default code in its entity settings in Home Assistant"],
  ["service_not_supported", ""],
]);

/**
 * Turns a refusal into an error, which is `NotMoved` only if the service cannot have run. Any other error, even one of
 * validation, can come from a later step of a template's script, after an earlier step has moved the device.
 */
function errorOf(refusal: Json | undefined, entityId: Json | undefined): Error {
  const code = readPath(refusal, ["code"]);
  const answer = `Home Assistant answered ${code}: ${readPath(refusal, ["message"])}`;
  const isAboutTarget = readPath(refusal, ["translation_placeholders", "entity_id"]) === entityId;
  const advice = isAboutTarget ? PRECHECKS.get(readPath(refusal, ["translation_key"])) : undefined;
  if (advice !== undefined) return new NotMoved(answer + advice);
  // A script's call to a missing service is reported as home_assistant_error.
  return code === "not_found" ? new NotMoved(answer) : new Error(answer);
}

async function ask(socket: JsonSocket, request: JsonObject): Promise<Json | undefined> {
  const { success, result, error } = await socket.request(request);
  if (success === true) return result;
  throw errorOf(error, readPath(request, ["target", "entity_id"]));
}

/** Reads the state of every entity. */
export async function snapshot(socket: JsonSocket): Promise<Entity[]> {
  const all = parseAs(z.array(z.unknown()), await ask(socket, { type: "get_states" }), "its states");
  return all.map((state) => validate(Entity, state)).flatMap((parsed) => ("data" in parsed ? parsed.data : []));
}

/** Connects to Home Assistant's WebSocket API, and stays connected. */
export function openHub(config: HomeAssistantConfig, context: ConnectionContext): Hub {
  const watchers = new Map<string, EntityWatcher[]>();
  // Home Assistant counts failed logins until one succeeds, however far apart they are, and then bans the address.
  const login = createLogin(
    () => readConfiguredSecret(context.dir, "token", config.token_file, config.token_env),
    Infinity,
  );
  let current: JsonSocket | undefined;
  let settings: Json | undefined;

  function announce(id: string, entity: Entity | undefined, isEvent: boolean): void {
    const missing = { trouble: `${id} ${entity ? "is unavailable" : "does not exist"} in Home Assistant` };
    const update = entity && entity.state !== "unavailable" ? entity : missing;
    for (const watcher of watchers.get(id) ?? []) watcher(update, isEvent);
  }

  function onEvent(frame: JsonObject): void {
    const { entity_id, new_state } = Object(readPath(frame, ["event", "data"]));
    if (!current || !watchers.has(entity_id)) return;
    const parsed = validate(Entity.nullish(), new_state);
    if ("data" in parsed) announce(entity_id, parsed.data ?? undefined, true);
    else {
      context.warn(`could not use a state of ${entity_id}: ${parsed.issues[0]?.message}`);
      announce(entity_id, { entity_id, state: "unknown", attributes: {} }, false);
    }
  }

  async function announceAll(socket: JsonSocket): Promise<void> {
    const entities = new Map((await snapshot(socket)).map((entity) => [entity.entity_id, entity]));
    current = socket;
    for (const id of watchers.keys()) announce(id, entities.get(id), false);
  }

  // An unreadable frame may have told of a change to any entity.
  const onMalformed = oneAtATime(async () => announceAll(connected()));

  async function isRunning(socket: JsonSocket): Promise<boolean> {
    settings = await ask(socket, { type: "get_config" });
    return readPath(settings, ["state"]) === "RUNNING";
  }

  async function open(attempt: Attempt): Promise<void> {
    const socket = await logIn(attempt, config, context, login, { onEvent, onMalformed });
    // While it starts, entities go from placeholders to restored values to real ones, and none of those changes is real.
    while (!(await isRunning(socket))) {
      onDown("Home Assistant is starting");
      await sleep(STARTING_POLL_MS, undefined, { signal: attempt.signal });
    }
    await ask(socket, { type: "subscribe_events", event_type: "state_changed" });
    await announceAll(socket);
  }

  function onDown(trouble: string): void {
    current = undefined;
    for (const watcher of [...watchers.values()].flat()) watcher({ trouble }, false);
  }

  function connected(): JsonSocket {
    if (!current) throw new Error("Home Assistant is not connected");
    return current;
  }

  context.connect({ peer: `Home Assistant at ${config.url}`, open, onDown });

  return {
    watch: (id, watcher) => void watchers.set(id, [...(watchers.get(id) ?? []), watcher]),
    states: async () => snapshot(connected()),
    registry: async (name) => ask(connected(), { type: `config/${name}_registry/list` }),
    temperatureUnit: () => (readPath(settings, ["unit_system", "temperature"]) === "°F" ? "°F" : "°C"),

    async call(move, name, entity_id, service_data) {
      const socket = connected();
      const [domain = "", service = ""] = name.split(".");
      await socket.roundTrip();
      move.begin();
      await ask(socket, { type: "call_service", domain, service, service_data, target: { entity_id } });
    },
  };
}

/** Opens the WebSocket API, and resolves once Home Assistant has accepted the token. */
export async function logIn(
  attempt: Attempt,
  config: HomeAssistantConfig,
  context: Pick<ConnectionContext, "dir" | "warn">,
  login: Login,
  { onEvent, onMalformed }: { onEvent(frame: JsonObject): void; onMalformed(): void },
): Promise<JsonSocket> {
  const access_token = login.secret();
  const remedy = config.token_file
    ? `write a valid one to ${config.token_file}`
    : `set ${config.token_env} and restart`;
  const refusal = `it refused the token, which is not sent again, to avoid a ban; ${remedy}`;
  const accepted = new Promise<JsonSocket>((resolve, reject) => {
    openJsonSocket(attempt, config, context, {
      path: "/api/websocket",
      onMalformed,
      onFrame(frame, socket) {
        if (frame.type === "auth_required") socket.send({ type: "auth", access_token });
        if (frame.type === "auth_invalid") attempt.abort(login.refuse(refusal));
        if (frame.type === "auth_ok") resolve(socket);
        if (frame.type === "event") onEvent(frame);
      },
      explainStatus: (status) => (status === 403 ? BANNED : undefined),
    }).catch(reject);
  });
  return withConnectTimeout(attempt, accepted);
}
