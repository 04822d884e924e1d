// The floods during which a freeze is timed.
import { UNLOCK } from "../services/tools/demo/scenarios.ts";
import { unlockEnvelope } from "./rig.ts";

interface Flood {
  name: string;
  operation: string;
  inFlight: number;
  /** Returns a function that gives the body of the next request. */
  bodies(): () => Buffer;
}

const encode = (input: object) => Buffer.from(JSON.stringify(input));

function dryRunsWith(keys: number): Flood {
  return {
    name: `dry runs of ${keys} keys`,

    operation: "dry_run",
    inFlight: 30,
    bodies() {
      const args = Object.fromEntries(Array.from({ length: keys }, (_, nth) => [`k${nth}`, 1]));
      const body = encode({ ...unlockEnvelope(), payload: { action: UNLOCK, args } });
      return () => body;
    },
  };
}

export const FLOODS: Flood[] = [
  dryRunsWith(80_000),
  // Just within the limit on keys, so that each one is parsed and decided.
  dryRunsWith(9_900),
  { name: "sends", operation: "send", inFlight: 5000, bodies: () => () => encode(unlockEnvelope()) },
  { name: "lists of 10,000 leases", operation: "lease.list", inFlight: 30, bodies: () => () => encode({}) },
];
