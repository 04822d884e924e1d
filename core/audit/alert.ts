/** The causes of alerts that only an adapter can notice. */
export const ADAPTER_ALERTS = ["unexpected_move", "sensor_silent", "retained_command", "connection"] as const;

/** Every cause that an alert can have. */
export const ALERT_CAUSES = [
  ...ADAPTER_ALERTS,
  "failed",
  "unknown",
  "safety_waiting",
  "interrupted",
  "adapter_silent",
  "config_differs",
  "skill_blocked",
  "skill_loop",
  "reviewer_unavailable",
  "unreviewed_call",
  "snapshot_failed",
  "store_unwritable",
  "store_rolled_back",
] as const;

/** Something that an owner should look at. Its subject is a device, a sensor, an adapter, a host, a Skill or the store. */
export type Alert = {
  cause: (typeof ALERT_CAUSES)[number];
  subject: string;
  reason: string;
};
