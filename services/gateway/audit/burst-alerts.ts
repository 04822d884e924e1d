import { type Block, blockIn, createBlockCounter } from "../../../core/alerts/bursts.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { Alerts } from "./alerts.ts";

/**
 * Raises an alert for each burst of blocks in the audit trail. Returns a function that counts a request which the rate
 * limit has refused, because such a request gets no row of its own.
 */
export function alertOnBursts(
  { journal, clock, config }: Pick<GatewayContext, "journal" | "clock" | "config">,
  alerts: Pick<Alerts, "raise">,
): (principal: string) => void {
  const countBlock = createBlockCounter();

  function onBlock(block: Block | undefined): void {
    const alert = block && countBlock(block, config(), clock.monotonic());
    if (alert) alerts.raise(alert);
  }

  journal.listen((entry) => onBlock(blockIn(entry)));
  return (principal) => onBlock({ principal });
}
