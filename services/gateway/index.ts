// The handlers behind every operation, and the timers between them.
// It reaches the store, the broker, the clock and the log only through the interfaces in core/ports.

import type { WorldSnapshot } from "../../core/authorization/world.ts";
import { SkillguardError } from "../../core/base/errors.ts";
import { watchForStalls } from "../../core/base/stalls.ts";
import type { Clock } from "../../core/ports/clock.ts";
import type { Log } from "../../core/ports/log.ts";
import type { Mailboxes } from "../../core/ports/mailboxes.ts";
import type { Marks } from "../../core/ports/marks.ts";
import type { Notifier } from "../../core/ports/notifier.ts";
import type { Reviewer } from "../../core/ports/reviewer.ts";
import type { Store } from "../../core/ports/store.ts";
import type { ConfigAndKeys } from "../../core/protocol/credential.ts";
import { GATEWAY } from "../../core/protocol/names.ts";
import type { Handlers } from "../../core/protocol/operations/index.ts";
import { heldCommands } from "./approvals/commands.ts";
import { approvalHandlers } from "./approvals/index.ts";
import { createHeldCalls } from "./approvals/tool-calls.ts";
import { createAlerts } from "./audit/alerts.ts";
import { logEntry } from "./audit/log-lines.ts";
import { notifyOwners } from "./audit/owner-notifications.ts";
import { createAuditQueries } from "./audit/queries.ts";
import { createFacts } from "./authority/facts.ts";
import { createLeases } from "./authority/leases.ts";
import { createWorld } from "./authority/world.ts";
import { adapterHandlers } from "./devices/adapter-heartbeats.ts";
import { claimHandlers } from "./devices/claims.ts";
import { createDeviceStates } from "./devices/device-state.ts";
import { createOutcomes } from "./devices/outcomes.ts";
import { createSafetyTimers } from "./devices/safety-timers.ts";
import { createDeliveryQueue } from "./messaging/delivery-queue.ts";
import { createInternalCommands } from "./messaging/internal-commands.ts";
import { createDecisionRecorder } from "./messaging/record-decision.ts";
import { sendHandlers } from "./messaging/send.ts";
import { createTaskQueries } from "./messaging/task-queries.ts";
import { createMetrics } from "./metrics/index.ts";
import { createCredentialRegistry } from "./principals/credentials.ts";
import { createLogins } from "./principals/logins.ts";
import { createRoster } from "./principals/roster.ts";
import { createDispatch } from "./requests/dispatch.ts";
import { createRateLimit } from "./requests/rate-limit.ts";
import { withdrawingOnRefusal } from "./requests/refused-observations.ts";
import { createCommandReview } from "./review/command-review.ts";
import { createConversations } from "./review/conversations.ts";
import { createToolCallReview } from "./review/tool-calls.ts";
import type { GatewayContext } from "./runtime/context.ts";
import { startJobs } from "./runtime/jobs.ts";
import { createJournal } from "./runtime/journal.ts";
import { installationHandlers } from "./skills/install.ts";
import { createSkillRegistry } from "./skills/registry.ts";
import { createStateMachines } from "./skills/state-machines.ts";
import { announceRollback, createLockCheck } from "./upkeep/after-restore.ts";
import { createClockSteps } from "./upkeep/clock-steps.ts";
import { applyConfigChange } from "./upkeep/config-change.ts";
import { createRetention } from "./upkeep/retention.ts";
import { createStoreWatch } from "./upkeep/store-watch.ts";

interface Ports {
  store: Store;
  marks: Marks;
  mailboxes: Mailboxes;
  clock: Clock;
  log: Log;
  reviewer: Reviewer;
  notifier: Notifier;
  homeDir: string;
  /** Where a browser can reach the gateway. */
  baseUrl(): string;
  /** The operations that only the process around the gateway can answer. */
  host: Handlers<"status" | "reload" | `credential.${"invite" | "rotate" | "revoke"}`>;
}

export function startGateway(
  { store, marks, mailboxes, clock, log, reviewer, notifier, homeDir, baseUrl, host }: Ports,
  setup: ConfigAndKeys,
) {
  let { config } = setup;
  const journal = createJournal(store, clock, log);
  const ground: GatewayContext = { store, marks, journal, clock, log, config: () => config };
  journal.listen((entry) => logEntry(log, entry));
  notifyOwners(ground, notifier);

  const [lastRow] = store.audit.list({ limit: 1 });
  const [lastStart] = store.audit.list({ kind: "started", limit: 1 });
  const after_clean_stop = lastStart === undefined || lastRow?.kind === "stopped" || lastRow?.kind === "restored";
  const run = journal.writeUrgently("synced", () =>
    journal.record({ kind: "started", actor: GATEWAY, after_clean_stop }),
  ).seq;

  const enrolment = createCredentialRegistry(ground);
  const roster = createRoster(ground);
  const skills = createSkillRegistry(ground);
  const alerts = createAlerts(ground, roster);
  announceRollback(lastRow, alerts);
  const courier = createDeliveryQueue(ground, mailboxes, run);
  const commit = createDecisionRecorder(ground, courier, skills);
  // A Skill's own command is judged by a world that holds the Skill's state, so this one link has to be made late.
  const own = createInternalCommands(ground, commit, (): WorldSnapshot => world.now());
  const machines = createStateMachines(ground, skills, alerts, own.runForSkill);
  const facts = createFacts(ground, skills, roster, machines.onFact);
  const leases = createLeases(ground);
  const devices = createDeviceStates(ground, roster);
  const world = createWorld(ground, { facts, devices, leases, skills, machines });
  const outcomes = createOutcomes(ground, { courier, devices, alerts, machines });
  const safety = createSafetyTimers(ground, { devices, facts, own, alerts });
  const timekeeper = createClockSteps(ground, { facts, leases, outcomes, safety, machines });
  const conversations = createConversations(ground);
  const justifier = createCommandReview(ground, reviewer, conversations);
  const heldCalls = createHeldCalls(ground);
  const tasks = createTaskQueries(ground);
  const rateLimit = createRateLimit(ground);
  const held = [heldCommands(ground, { world: world.now, courier, outcomes, skills }), heldCalls.pending];
  const holdsPending = () => held.flatMap((pending) => pending()).length;
  const metrics = createMetrics(ground, { world: world.now, facts, roster, mailboxes, holdsPending });
  const history = createAuditQueries(ground, mailboxes);
  const logins = createLogins(ground, baseUrl);
  const reviews = createToolCallReview(ground, { reviewer, skills, conversations, heldCalls, alerts, homeDir });
  const sweep = createRetention(ground, { leases, reviews }, timekeeper.cautiousNow);
  const storeWatch = createStoreWatch(ground, alerts, facts);

  const handlers: Handlers = {
    ...host,
    ...roster.handlers,
    ...machines.handlers,
    ...installationHandlers(ground, skills, machines),
    ...approvalHandlers(...held),
    ...facts.handlers,
    ...leases.handlers,
    ...world.handlers,
    ...tasks.handlers,
    ...alerts.handlers,
    ...reviews.handlers,
    ...adapterHandlers(ground, alerts, safety),
    ...sendHandlers(ground, { world: world.now, commit, courier, outcomes, roster, justifier }),
    ...claimHandlers(ground, { world: world.now, devices, leases, outcomes, facts, safety, alerts, machines }),
    ...history.handlers,
    ...logins.handlers,
  };

  function reconfigure(next: ConfigAndKeys, actor = GATEWAY) {
    const before = config;
    try {
      config = next.config;
      const write = enrolment.wouldIssue(next.verifiers) ? journal.write : journal.writeUrgently;
      const changes = write("synced", () => {
        const enrolled = enrolment.replace(next.verifiers, actor);
        applyConfigChange(ground, before, enrolled.revoked, { leases, outcomes, safety, devices, roster });
        return enrolled;
      });
      skills.reload();
      if (config.review.mode === "observe")
        log.warn({ event: "observe_mode" }, "OBSERVE MODE: tool calls are recorded, and none is blocked");
      return changes;
    } catch (error) {
      config = before;
      throw error;
    }
  }

  courier.retry();
  timekeeper.resume(lastRow?.at ?? 0);
  reconfigure(setup);
  const checkLocks = createLockCheck(ground, { devices, safety, alerts });
  storeWatch.redoUnsaved(handlers);

  let isStopped = false;
  const stalls = watchForStalls();
  const stopJobs = startJobs(
    {
      // Safety comes first. Only the clock is checked before it, since the safety timers read the clock.
      "clock steps": timekeeper.check,
      "safety timers": safety.fireDue,
      "locks after a restore": checkLocks,
      "overdue commands": outcomes.closeOverdue,
      "store health": storeWatch.check,
      facts: facts.save,
      "Skill timers": machines.fireDue,
      "silent adapters": alerts.checkAdapters,
      deliveries: courier.retry,
      refusals: rateLimit.recordRefusals,
      retention: sweep,
    },
    log,
  );

  const dispatch = createDispatch(ground, {
    handlers,
    metrics,
    rateLimit,
    storeWatch,
    stalls,
    keyOf: enrolment.keyOf,
    onRequest(caller) {
      if (isStopped) throw new SkillguardError("unavailable", "the gateway is stopping");
      roster.heardFrom(caller.id);
      timekeeper.check();
    },
  });

  return {
    dispatch: withdrawingOnRefusal(dispatch, facts),
    callerOf: enrolment.callerOf,
    keyOf: enrolment.keyOf,
    logins: logins.browsers,
    renderMetrics: metrics.render,
    isFrozen: world.isFrozen,
    whyFrozen: world.whyFrozen,
    isObserving: () => config.review.mode === "observe",
    remoteAdapters: () =>
      [...config.adapters]
        .filter(([, { remote }]) => remote)
        .map(([id]) => ({ name: `adapter ${id}`, ready: roster.isOnline(id), detail: "remote" })),
    /** Throws if the config would break an installed Skill. */
    vet: skills.vet,
    reconfigure,

    async stop(): Promise<void> {
      isStopped = true;
      stopJobs();
      stalls.stop();
      tasks.releaseWaiters();
      history.stop();
      reviewer.stop();
      notifier.stop();
      heldCalls.voidAll();
      await courier.drain();
      // Closing the store syncs it.
      journal.writeUrgently("lazy", () => {
        rateLimit.recordRefusals(0);
        journal.record({ kind: "stopped", actor: GATEWAY });
      });
      storeWatch.stop();
    },
  };
}
