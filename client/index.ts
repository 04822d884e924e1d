// The library for agents, sensors and adapters, and all that the package exports.
// Whatever is listed here is supported for good, so the list stays short.

export { type ErrorCode, SkillguardError } from "../core/base/errors.ts";
export type { Credential } from "../core/protocol/credential.ts";
export type { Delivered, Envelope } from "../core/protocol/envelope.ts";
export type { Input, OperationName, Output } from "../core/protocol/operations/index.ts";
export type { Receipt } from "../core/tasks/task.ts";
export { type Client, connect } from "./client.ts";
export type { Draft } from "./messaging.ts";
export type { CommandOptions, ConnectOptions, ObserveOptions, ReceiveOptions } from "./options.ts";
