import { SkillguardError } from "../../../core/base/errors.ts";
import { formatList } from "../../../core/base/text.ts";
import type { Seconds } from "../../../core/base/time.ts";
import { isFinal } from "../../../core/protocol/constants.ts";
import type { Caller } from "../../../core/protocol/names.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import { receiptOf, type Task } from "../../../core/tasks/task.ts";
import type { GatewayContext } from "../runtime/context.ts";

/** Reading tasks, and waiting for them to end. */
export function createTaskQueries({ store, journal }: GatewayContext) {
  const waiters = new Set<{ task: Task; wake(): void }>();
  const reread = (task: Task) => store.tasks.get(task.requester, task.id) ?? task;

  journal.listen((entry) => {
    for (const { task, wake } of waiters) {
      if ("task_id" in entry && entry.task_id === task.id && isFinal(reread(task).state)) wake();
    }
  });

  function endOf(task: Task, patience: Seconds): Promise<Task> {
    return new Promise((resolve) => {
      const waiter = { task, wake };
      const timer = setTimeout(wake, patience * 1000);
      waiters.add(waiter);
      function wake(): void {
        clearTimeout(timer);
        waiters.delete(waiter);
        resolve(reread(task));
      }
    });
  }

  function find(id: string, requester: string | undefined, caller: Caller): Task {
    const visible = store.tasks
      .named(id)
      .filter((task) => caller.role !== "agent" || task.requester === caller.id || task.worker === caller.id)
      .filter((task) => requester === undefined || task.requester === requester);
    const task = visible.find((candidate) => candidate.requester === caller.id) ?? visible[0];
    if (!task) throw new SkillguardError("not_found", `there is no task ${id} that ${caller.id} can see`);
    if (task.requester === caller.id || visible.length === 1) return task;
    const requesters = formatList(
      visible.map((candidate) => candidate.requester),
      "and",
    );
    throw new SkillguardError("invalid", `${requesters} each have a task ${id}; name the requester`);
  }

  const handlers: Handlers<"task.get"> = {
    async "task.get"({ id, requester_id, wait_sec }, caller) {
      const task = find(id, requester_id, caller);
      return receiptOf(isFinal(task.state) || wait_sec === 0 ? task : await endOf(task, wait_sec));
    },
  };

  return {
    handlers,
    releaseWaiters(): void {
      for (const { wake } of waiters) wake();
    },
  };
}
