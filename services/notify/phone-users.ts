// Works out which Home Assistant user a phone belongs to.
// No API says so directly. But when an app signs in, Home Assistant adds its device tracker to its user's person.
import type { Entity } from "../../adapters/devices/connections/home-assistant.ts";
import type { AppTarget } from "../../core/config/notify.ts";

/** Writes a name as Home Assistant does in ids, as far as Latin letters go. */
const slugOf = (name: unknown) =>
  String(name)
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/[^a-z0-9]+/g, "_")
    .replace(/^_|_$/g, "");

const peopleAmong = (entities: Entity[]) =>
  entities.filter(({ entity_id, attributes }) => entity_id.startsWith("person.") && attributes.user_id);

/** Lists the users of the people who have this phone or, failing that, of the person who is named like its owner. */
export function usersOf({ home_assistant, owner }: AppTarget, entities: Entity[]): unknown[] {
  const phone = home_assistant.replace(/^mobile_app_/, "");
  // A tracker keeps its id when its phone is renamed, and the notify action does not.
  const renamed = entities.filter(({ attributes }) => slugOf(attributes.friendly_name) === phone);
  const trackers: unknown[] = [`device_tracker.${phone}`, ...renamed.map(({ entity_id }) => entity_id)];

  const people = peopleAmong(entities);
  const holders = people.filter(({ attributes }) =>
    [attributes.device_trackers].flat().some((id) => trackers.includes(id)),
  );
  const found =
    holders.length > 0 ? holders : people.filter(({ entity_id }) => entity_id === `person.${slugOf(owner)}`);
  return found.map(({ attributes }) => attributes.user_id);
}

/** Whether this phone can be this user's. A phone that no person has can belong only to a user who is no person either. */
export function canBelongTo(user: unknown, target: AppTarget, entities: Entity[]): boolean {
  if (typeof user !== "string") return false;
  const users = usersOf(target, entities);
  if (users.length > 0) return users.includes(user);
  return !peopleAmong(entities).some(({ attributes }) => attributes.user_id === user);
}
