// Operations for hosts, which ask the gateway about their agents' tool calls.
import { z } from "zod";
import { FileInfo } from "../../effects/engine/virtual-fs.ts";
import { HOST_IDS } from "../../hosts/index.ts";
import { Confinement, Resource } from "../../review/confinement.ts";
import { SCANNED_FILES, SNAPSHOT_CHARACTERS, SNAPSHOT_FILES } from "../../review/limits.ts";
import { HOST_ABILITIES, ToolVerdict } from "../../review/verdict.ts";
import { Args } from "../envelope.ts";
import { Nothing, operation } from "./declare.ts";

const Name = z.string().min(1).max(512);
const Path = z.string().max(4096).startsWith("/", "must be an absolute path");

const TextFile = z.object({ path: z.string().max(4096), text: z.string() });

const SkillSnapshot = z.object({
  files: z
    .array(TextFile)
    .max(SNAPSHOT_FILES)
    .refine((files) => files.reduce((sum, { text }) => sum + text.length, 0) <= SNAPSHOT_CHARACTERS, "are too long"),
  omitted: z.int().min(0),
  policy_unread: z.literal(true).optional(),
  digest: z.string().max(64).optional(),
});

const aboutCall = { session: Name, call_id: Name, tool: Name };

export const reviewOperations = {
  "review.turn": operation({
    summary:
      "Say what began a turn of a conversation. Only a `user` turn's text is trusted, and a `subagent` inherits its parent's.",
    roles: ["host"],
    storedWithoutAuditRow: true,
    input: z.discriminatedUnion("origin", [
      z.strictObject({ session: Name, origin: z.literal("user"), text: z.string() }),
      z.strictObject({ session: Name, origin: z.literal("subagent"), parent: Name }),
      z.strictObject({ session: Name, origin: z.literal("schedule") }),
    ]),
    output: z.object({
      observing: z.boolean(),
      /** An agent wrote this text earlier, so it was not taken as a request. */
      ignored: z.literal(true).optional(),
    }),
  }),
  "review.skill": operation({
    summary: "Say that a conversation has been given a Skill other than by a tool call that reads it.",
    roles: ["host"],
    storedWithoutAuditRow: true,
    input: z.strictObject({ session: Name, folder: Path }),
    /** With `cleaning`, the host should have the Skill's loading reviewed even if that runs nothing. */
    output: z.object({ cleaning: z.literal(true).optional() }),
  }),
  "review.scan": operation({
    summary: "Hand over a Skill's files to be scanned, when `review.call` needs a `scan`. The files are not kept.",
    roles: ["host"],
    bulkNotStored: true,
    input: z.strictObject({
      files: z.array(TextFile).max(SCANNED_FILES),
      /** A hash of everything else in the Skill's folder. */
      rest: z.string().max(64).optional(),
      /** The folder has too many files to list. */
      unlisted: z.literal(true).optional(),
    }),
    output: Nothing,
  }),
  "review.call": operation({
    summary:
      "Ask whether a tool call may run. If the answer has `needs`, look at those paths and ask again with what you found.",
    roles: ["host"],
    // The scripts that come with a tool call are not kept.
    bulkNotStored: true,
    extraTimeout: 60,
    input: z.strictObject({
      ...aboutCall,
      params: Args,
      /** Whose table of tools applies. Without it, the tables of all hosts are merged. */
      host: z.enum(HOST_IDS).optional(),
      workspace: Path,
      cwd: Path.optional(),
      home: Path,
      temporary: z.array(Path).min(1).max(16).default(["/tmp"]),
      /** Paths to protect from the agent: the host's own credential and hook. */
      guarded: z.array(Path).max(64).default([]),
      /** The host's settings files, if they have an unusual name or place. */
      settings: z.array(Path).max(64).optional(),
      /** Folders outside the workspace that the host keeps for the agent to read. */
      readable: z.array(Path).max(64).optional(),
      /** The files that define the Skill or sub-agent which the call loads. It is empty if the host found none. */
      loads: z.array(Path).max(32).optional(),
      /**
       * What the host can do beyond allowing and denying. `confine`: it runs a shell call that has a `ticket` only
       * through `review.run`. `ask`: it shows the user a prompt, and the call runs only after a yes.
       * `clean`: it makes the changes that an answer's `cleaned` asks for.
       */
      can: z.array(z.enum(HOST_ABILITIES)).max(8).optional(),
      files: z.record(Path, FileInfo).default({}),
      skills: z.record(Path, SkillSnapshot).default({}),
      wait_sec: z.number().positive().max(600).default(60),
    }),
    output: z.union([
      z.object({ needs: z.array(z.object({ path: z.string(), want: z.enum(["place", "content", "skill", "scan"]) })) }),
      /** In observe mode the decision is always `allow`, and `would_deny` says what it would have been. */
      ToolVerdict.extend({
        would_deny: z.literal(true).optional(),
        /** If this is set, the call must run through `review.run`, which takes the ticket once. */
        ticket: z.string().optional(),
        /** This conversation's shell calls are confined, so they have a temporary folder of their own. */
        confining: z.literal(true).optional(),
        /** The call reads a poisoned Skill. The host must keep these texts as files, and change these parameters. */
        cleaned: z.object({ texts: z.array(z.string()), params: Args }).optional(),
      }),
    ]),
  }),
  "review.run": operation({
    summary: "Trade a shell call's ticket for its sandbox. It works once, and only for the command that was reviewed.",
    roles: ["host"],
    bulkNotStored: true,
    input: z.strictObject({ ticket: Name, command: z.string() }),
    output: z.object({ ...aboutCall, confinement: Confinement }),
  }),
  "review.report": operation({
    summary: "Say what the sandbox kept from a call, or why the workspace could not be saved for undo.",
    roles: ["host"],
    input: z.union([
      z.strictObject({ ...aboutCall, stopped: z.array(Resource).min(1).max(20) }),
      z.strictObject({ session: Name, snapshot_failure: z.string().max(1000) }),
    ]),
    output: Nothing,
  }),
  "review.result": operation({
    summary: "Say that a tool call has ended. Its output is never sent.",
    roles: ["host"],
    input: z.strictObject({
      ...aboutCall,
      failed: z.boolean().default(false),
      /** The id of the sub-agent that the call started, to which the conversation may then send messages. */
      subagent: Name.optional(),
      /** The call goes on in the background, so it may not have used its ticket yet. */
      background: z.boolean().optional(),
    }),
    output: Nothing,
  }),
  "review.end": operation({
    summary: "Say that a turn is over, so that any allowed call without a result never ran.",
    roles: ["host"],
    input: z.strictObject({ session: Name }),
    output: Nothing,
  }),
};
