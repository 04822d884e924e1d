// What the controls of one device share: a way to send its commands, with the right care for each verb.
import type { VNode } from "preact";
import type { JsonObject } from "../../../core/base/json.ts";
import { useAttempt } from "../attempt.tsx";
import { isUrgent, opensUp, perform } from "../commands.ts";
import { type Home, refresh } from "../live.ts";
import { actionName, type Device, deviceName, verbName } from "../names.ts";
import { ask } from "../question.tsx";
import type { ValueType } from "../value-field.tsx";

export interface Remote {
  device: Device;
  name: string;
  /** Whether the device has this verb, and the owner may use it. */
  can(verb: string): boolean;
  argumentsOf(verb: string): Record<string, ValueType>;
  /** Such as "Unlock Front door". */
  labelOf(verb: string, args?: JsonObject): string;
  isUnderWay(verb: string, args?: JsonObject): boolean;
  /** Sends a command. If it may let someone in, the page asks first, away from `opener`. */
  send(verb: string, args: JsonObject, opener: HTMLElement): void;
  failureList: VNode;
}

export function useRemote(device: Device, home: Home): Remote {
  const { attempt, attemptAlways, isUnderWay, failureList } = useAttempt(() => void refresh(), { device: device.id });
  const labelOf = (verb: string, args: JsonObject = {}) => actionName(home, `${verb}(${device.id})`, args);

  return {
    device,
    name: deviceName(home, device.id),
    labelOf,
    failureList,
    can: (verb) => device.verbs.includes(verb) && device.unusable?.[verb] === undefined,
    argumentsOf: (verb) => (device.args[verb] ?? {}) as Record<string, ValueType>,
    isUnderWay: (verb, args) => isUnderWay(labelOf(verb, args)),

    send(verb, args, opener) {
      const label = labelOf(verb, args);
      // The attempt lasts until the page shows its result.
      const work = () =>
        perform({ sender: home.me.id, device: device.id, verb, args }).then((result) => refresh().then(() => result));
      // The page cannot tell a blind from a gate.
      const mayLetIn = opensUp(verb) || (device.kind === "cover" && verb === "set");
      if (isUrgent(verb)) attemptAlways(label, work);
      else if (mayLetIn) ask({ opener, label, yes: verbName(verb).toLowerCase(), onYes: () => attempt(label, work) });
      else attempt(label, work);
    },
  };
}
