// Words a held command for an owner, with nothing that its sender wrote.
import { withoutAgentsText } from "../../../core/audit/agents-text.ts";
import type { Evidence } from "../../../core/authorization/decide.ts";
import type { WorldSnapshot } from "../../../core/authorization/world.ts";
import { deviceIn, formatValues, labelledAction, nameOf, withUnit } from "../../../core/base/labels.ts";
import { clip, show } from "../../../core/base/text.ts";
import { formatDuration } from "../../../core/base/time.ts";
import type { Config } from "../../../core/config/resolve.ts";
import { below, isFactPath, splitFactPath } from "../../../core/policy/paths.ts";
import type { Hold } from "../../../core/protocol/operations/approvals.ts";

/** Says who asks for what. The arguments are safe to show, because a device takes only numbers and listed values. */
export function describeCommand(hold: Hold, { devices }: Config): string {
  const { requester_id, origin_id = requester_id, action, args } = hold;
  const device = deviceIn(action, devices);
  const values = device && Object.keys(args).length > 0 ? ` with ${clip(formatValues(args, device), 400)}` : "";
  const behalf = origin_id === requester_id ? "" : `, on behalf of ${origin_id}`;
  return `${requester_id} asks for ${labelledAction(action, device)}${values}${behalf}.`;
}

/** Lists what a decision rested on, as in "presence is true (phone, 12s ago)", and the state of the command's device. */
export function describeEvidence(
  device: string,
  { reads, missing = [] }: Evidence,
  world: WorldSnapshot,
  config: Config,
): string[] {
  function describeFact(name: string): string {
    const display = config.facts.get(name);
    const observation = world.fact(name);
    if (!observation) return `${nameOf(name, display)} is not known`;
    const { value, source, observed_at, unheard } = observation;
    const shown = typeof value === "number" ? withUnit(value, display?.unit) : show(value);
    const age =
      observed_at === undefined ? "age unknown" : `${formatDuration(Math.round(world.now - observed_at))} ago`;
    const origin = source === undefined ? "its initial value" : `${source}, ${age}${unheard ? ", now silent" : ""}`;
    // The label of a boolean is often a statement already, such as "A resident is near".
    const reading = display?.label && typeof value === "boolean" ? `: ${value ? "yes" : "no"}` : ` is ${shown}`;
    return withoutAgentsText(`${nameOf(name, display)}${reading} (${origin})`, world, config);
  }
  const describeDevice = (id: string) =>
    `${nameOf(id, config.devices.get(id))} is ${world.deviceState(id) ?? "unknown"}`;

  const paths = [...Object.keys(reads), ...missing];
  const facts = new Set(paths.filter(isFactPath).map((path) => splitFactPath(path).fact));
  const devices = new Set([...paths.flatMap((path) => below("state.devices", path) ?? []), device]);
  return [...[...facts].map(describeFact), ...[...devices].map(describeDevice)];
}
