// Reads something from the gateway for one component, and discards the answers that come too late to be wanted.
import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../core/base/errors.ts";

export interface Reading<Value> {
  /** The latest answer to the present question. It is never an answer to an earlier question. */
  value?: Value;
  /** Why the latest read failed. It goes when a read succeeds. */
  error?: string;
  /** Reads again now. */
  again(): void;
}

/**
 * Runs `read`, which must pass its signal to `call`. When anything in `question` changes, the read under way is aborted
 * and the value is dropped. When `refreshOn` changes, the value stays while it is read again. Pass `home` to stay live.
 */
export function useRead<Value>(
  read: (signal: AbortSignal) => Promise<Value>,
  question: unknown[],
  refreshOn?: unknown,
): Reading<Value> {
  const key = JSON.stringify(question);
  const [answer, setAnswer] = useState<{ key: string; value?: Value; error?: string }>();
  const underWay = useRef<{ key: string; controller: AbortController } | undefined>(undefined);

  function again(): void {
    underWay.current?.controller.abort();
    const controller = new AbortController();
    underWay.current = { key, controller };
    const settle = (result: { value: Value } | { error: string }) => {
      if (controller.signal.aborted) return;
      underWay.current = undefined;
      setAnswer((before) => ({ key, value: before?.key === key ? before.value : undefined, ...result }));
    };
    read(controller.signal).then(
      (value) => settle({ value }),
      (error) => settle({ error: messageOf(error) }),
    );
  }

  // A refresh leaves a slow read to finish. If it started that read again, a slow network would never give an answer.
  useEffect(() => {
    if (underWay.current?.key !== key) again();
  }, [key, refreshOn]);
  useEffect(() => () => underWay.current?.controller.abort(), []);

  return answer?.key === key ? { value: answer.value, error: answer.error, again } : { again };
}
