import { useLayoutEffect, useState } from "preact/hooks";

interface SharedValue<Value> {
  set(value: Value | undefined): void;
  /** A hook that renders its component again when the value changes. */
  use(): Value | undefined;
}

/** Creates a value that any code on the page may set, and any component may show. */
export function createSharedValue<Value>(): SharedValue<Value> {
  const readers = new Set<(value: Value | undefined) => void>();
  return {
    set(value) {
      for (const notify of readers) notify(value);
    },

    use() {
      const [value, setValue] = useState<Value>();
      useLayoutEffect(() => {
        readers.add(setValue);
        return () => readers.delete(setValue);
      }, []);
      return value;
    },
  };
}
