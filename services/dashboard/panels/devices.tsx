import { DeviceRow } from "../devices/row.tsx";
import { isTroubled } from "../devices/state.ts";
import { escapeText } from "../format.ts";
import type { Home } from "../live.ts";
import { type Device, factName, valueName } from "../names.ts";

/** How many columns a wide screen has. A phone shows them one under another. */
const COLUMNS = 3;

interface Room {
  name?: string;
  devices: Device[];
}

/** An opener's relay is part of its door, unless it has a fault or the owner has a policy for working it directly. */
function needsOwnRow(device: Device, { isOwner }: Home): boolean {
  const { relay_of, verbs, unusable = {} } = device;
  return !relay_of || isTroubled(device) || (isOwner && verbs.some((verb) => !unusable[verb]));
}

/** Groups the devices by room, in the config's order. In a home with no rooms, each device has a card of its own. */
function roomsIn(home: Home): Room[] {
  const devices = home.devices.filter((device) => needsOwnRow(device, home));
  const names = [...new Set(devices.flatMap(({ room }) => room ?? []))];
  const roomless = devices.filter(({ room }) => room === undefined);
  if (names.length === 0) return roomless.map((device) => ({ devices: [device] }));
  const rooms = names.map((name) => ({ name, devices: devices.filter(({ room }) => room === name) }));
  return roomless.length > 0 ? [...rooms, { name: "Elsewhere", devices: roomless }] : rooms;
}

/** Splits the rooms into columns of about one height. It measures nothing, so no room changes column when one grows. */
function columnsOf(rooms: Room[]): Room[][] {
  const heightOf = ({ devices }: Room) => 1 + devices.length + devices.filter(({ kind }) => kind === "climate").length;
  const total = rooms.reduce((sum, room) => sum + heightOf(room), 0);
  const columns = Array.from({ length: COLUMNS }, (): Room[] => []);
  let above = 0;
  for (const room of rooms) {
    columns[Math.floor((COLUMNS * (above + heightOf(room) / 2)) / total)]?.push(room);
    above += heightOf(room);
  }
  return columns.filter((column) => column.length > 0);
}

function RoomCard({ room: { name, devices }, home }: { room: Room; home: Home }) {
  const readings = home.facts.filter(
    ({ room, unit, value, unheard }) => room === name && unit && value !== undefined && !unheard,
  );
  return (
    <div class="room">
      {name && (
        <div class="line">
          <h3>{escapeText(name)}</h3>
          {readings.map((fact) => (
            <small key={fact.fact} title={factName(home, fact.fact)}>
              {valueName(fact, fact.value)}
            </small>
          ))}
        </div>
      )}
      <ul class="card rows">
        {devices.map((device) => (
          <DeviceRow key={device.id} device={device} home={home} />
        ))}
      </ul>
    </div>
  );
}

export const Devices = ({ home }: { home: Home }) => (
  <section aria-label="Devices" class="rooms">
    <h2 class="for-screen-readers">Devices</h2>
    {columnsOf(roomsIn(home)).map((rooms, index) => (
      <div key={index}>
        {rooms.map((room) => (
          <RoomCard key={room.devices[0]?.id} room={room} home={home} />
        ))}
      </div>
    ))}
    {home.devices.length === 0 && (
      <p class="card empty">There are no devices yet. Run skillguard discover to find them.</p>
    )}
  </section>
);
