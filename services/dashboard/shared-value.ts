import { useLayoutEffect, useState } from "preact/hooks";

/** A value that any code on the page may set. `use` is a hook that renders its component again when the value changes. */
export function createShared<Value>() {
  const readers = new Set<(value: Value | undefined) => void>();
  return {
    set(value: Value | undefined): void {
      for (const tell of readers) tell(value);
    },

    use(): Value | undefined {
      const [value, setValue] = useState<Value>();
      useLayoutEffect(() => {
        readers.add(setValue);
        return () => readers.delete(setValue);
      }, []);
      return value;
    },
  };
}
