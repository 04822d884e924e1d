import type { Config } from "../../../core/config/resolve.ts";
import type { Home } from "../../home/layout.ts";

export type CheckResult = { status: "ok"; detail: string } | { status: "warn" | "fail"; detail: string; fix: string };

export type Check = (home: Home, config: Config) => CheckResult | Promise<CheckResult>;

export const ok = (detail: string): CheckResult => ({ status: "ok", detail });
export const warning = (detail: string, fix: string): CheckResult => ({ status: "warn", detail, fix });
export const failure = (detail: string, fix: string): CheckResult => ({ status: "fail", detail, fix });
