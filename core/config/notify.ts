import { z } from "zod";
import { secretKeys, urlWith } from "./connections.ts";

const NotifyEvent = z.enum(["hold", "alert", "digest"]);

export type NotifyEvent = z.infer<typeof NotifyEvent>;

const shared = {
  ...secretKeys("token"),
  events: z.array(NotifyEvent).min(1).default(["hold", "alert"]),
};

export const NotifyTarget = z.union([
  z.strictObject({ webhook: urlWith(["http", "https"], "http://127.0.0.1:8123/api/webhook/door"), ...shared }),
  z.strictObject({ ntfy: urlWith(["http", "https"], "https://ntfy.sh/your-topic"), ...shared }),
]);

export type NotifyTarget = z.infer<typeof NotifyTarget>;
