/**
 * Sets a key, then deletes the oldest key if the map holds more than `capacity`. A key's age counts from when it was
 * first set: setting it again does not make it newer.
 */
export function setBounded<Key, Value>(map: Map<Key, Value>, key: Key, value: Value, capacity: number): void {
  map.set(key, value);
  for (const oldest of map.keys()) {
    if (map.size <= capacity) return;
    map.delete(oldest);
  }
}
