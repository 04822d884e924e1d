import { z } from "zod";
import { type Json, readPath } from "../../../core/base/json.ts";
import type { DeviceOn } from "../../../core/config/devices.ts";
import { validate } from "../../../core/input/validate.ts";
import { type ConnectionContext, readConfiguredSecret } from "../connections/context.ts";
import { withConnectTimeout } from "../connections/dial.ts";
import { createLogin, RETRY_PASSWORD_AFTER_MS } from "../connections/login.ts";
import { openRpc, type Rpc } from "../connections/shelly.ts";
import { oneAtATime } from "../connections/stay-connected.ts";
import { type Driver, type OnReport, offline, UNKNOWN } from "../driver.ts";

const Switch = z.object({ output: z.boolean().optional(), errors: z.array(z.string()).nullish() });

/** Drives one switch of a Shelly, Gen2 or later, over the Shelly's own WebSocket. */
export function shellyRelay(config: DeviceOn<"shelly">, context: ConnectionContext, onReport: OnReport): Driver {
  const id = config.channel;
  // If the config names both, the variable wins.
  const passwordFile = config.password_env ? undefined : config.password_file;
  const readPassword = () => readConfiguredSecret(context.dir, "password", passwordFile, config.password_env);
  const login = createLogin(readPassword, RETRY_PASSWORD_AFTER_MS);
  let rpc: Rpc | undefined;

  /** A status that is not `isFull` holds only what has changed, so it need not mention the output. */
  function hear(status: Json | undefined, isFull: boolean): void {
    const parsed = validate(Switch, status === undefined ? {} : status);
    if ("issues" in parsed) {
      context.warn(`could not use a status from ${config.url}: ${parsed.issues[0]?.message}`);
      onReport(UNKNOWN);
      return;
    }
    const { output, errors } = parsed.data;
    if (output !== undefined) onReport({ state: output ? "on" : "off", live: true, trouble: errors?.join(", ") });
    else if (isFull) onReport(UNKNOWN);
  }

  async function refresh(): Promise<void> {
    if (rpc) hear(await rpc("Switch.GetStatus", { id }), true);
  }

  /** The frame may have told of a change, so the state is unknown until the Shelly has answered for it. */
  function onMalformed(): void {
    if (!rpc) return;
    onReport(UNKNOWN);
    askAgain();
  }

  const askAgain = oneAtATime(refresh);
  const onStatus = (components: Json | undefined, isFull: boolean) =>
    hear(readPath(components, [`switch:${id}`]), isFull);

  context.connect({
    peer: `the Shelly at ${config.url}`,
    async open(attempt) {
      rpc = await openRpc(attempt, config, context, login, { onStatus, onMalformed });
      await withConnectTimeout(attempt, refresh());
    },
    onDown(trouble) {
      rpc = undefined;
      onReport(offline(trouble));
    },
  });

  return {
    canTime: () => true,
    refresh,
    async write(move) {
      if (!rpc) throw new Error("the Shelly is not connected");
      const on = move.verb === "on";
      // `toggle_after` is never sent with `off`, because it would later switch the relay on.
      await rpc("Switch.Set", { id, on, ...(on && move.offAfter ? { toggle_after: move.offAfter } : {}) }, move);
      // Set answers with the state from before the call, so ask again. If asking fails, the relay may still have moved.
      await refresh().catch(() => {});
    },
  };
}
