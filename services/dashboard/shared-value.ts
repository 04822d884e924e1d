import { useLayoutEffect, useState } from "preact/hooks";

interface SharedValue<Value> {
  get(): Value;
  set(value: Value): void;
  /** A hook that renders its component again when the value changes. */
  use(): Value;
}

/** Creates a value that any code on the page may set, and any component may show. */
export function createSharedValue<Value>(initial: Value): SharedValue<Value> {
  const readers = new Set<(value: Value) => void>();
  let current = initial;
  return {
    get: () => current,

    set(value) {
      current = value;
      for (const notify of readers) notify(value);
    },

    use() {
      const [, setValue] = useState(current);
      useLayoutEffect(() => {
        readers.add(setValue);
        return () => readers.delete(setValue);
      }, []);
      return current;
    },
  };
}
