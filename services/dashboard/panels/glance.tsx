// The home in two lines. Each stays on one line, so that news moves no button.
import { formatCount } from "../../../core/base/text.ts";
import { isOpener, isTroubled, stateName } from "../devices/state.ts";
import { formatTime } from "../format.ts";
import { type Home, live } from "../live.ts";
import { type Device, deviceName } from "../names.ts";

function headlineOf(home: Home): string {
  const doors = home.devices.filter((device) => device.kind === "lock" || isOpener(device));
  const insecure = doors.filter(({ state }) => state !== "locked" && state !== "closed");
  const [first] = insecure;
  if (doors.length === 0) return "Your home";
  if (!first) return doors.some(isOpener) ? "Locked and closed" : "All locked";
  if (insecure.length > 1) return `${insecure.length} doors to check`;
  return `${deviceName(home, first.id)}: ${stateName(first).toLowerCase()}`;
}

function detailOf({ devices }: Home): string {
  const countOf = (test: (device: Device) => boolean) => devices.filter(test).length;
  const troubled = countOf(isTroubled);
  const lit = countOf(({ kind, state }) => kind === "light" && state === "on");
  const trouble =
    troubled > 0 ? `${formatCount(troubled, "device")} to check` : `${formatCount(devices.length, "device")} online`;
  return lit > 0 ? `${trouble} · ${formatCount(lit, "light")} on` : trouble;
}

export function Glance({ home }: { home: Home }) {
  const { isCurrent } = live.use();
  return (
    <div class="glance">
      <p>{isCurrent ? headlineOf(home) : "Not up to date"}</p>
      <small>{isCurrent ? detailOf(home) : `Last heard from the home at ${formatTime(home.now)}`}</small>
    </div>
  );
}
