import type { Seconds } from "../base/time.ts";
import type { Caller } from "../protocol/names.ts";

export interface Logins {
  /** Spends the code of a link. */
  begin(code: string): { cookie: string; key: string; lifetime: Seconds } | undefined;
  find(cookie: string): { caller: Caller; hasKey(key: string): boolean } | undefined;
  end(cookie: string, caller: Caller): void;
}
