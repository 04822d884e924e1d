import { compilePolicy } from "../compile.ts";
import { predicatesIn } from "../predicate.ts";
import type { Policy } from "../schema.ts";
import { all, among, any, type Formula, not, ofPolicy, passes, present, timesOfInterest } from "./formula.ts";
import { createBudget, search } from "./search.ts";
import type { Witness } from "./witness.ts";

/** A line for `policy eval`. It names the owners only if it needs one more than there are. */
export type Counterexample = Witness & { owners?: string[] };

const SENDER = "envelope.sender_id";
const NAMES_PEOPLE = /^(envelope\.sender_id|state\.lease\.(issuer|grantee))$/;

export const predicatesOf = ({ guards, deny }: Policy) => [...guards, ...deny].flatMap(predicatesIn);

/** What is true of every request that these policies can meet. */
export function givens(policies: Policy[]): Formula {
  const predicates = policies.flatMap(predicatesOf);
  const tellsTime = predicates.some(({ op }) => op === "within_hours");
  const needsSender = policies.some(({ lease }) => lease);
  return all(
    ...(tellsTime ? [among("state.clock", timesOfInterest(predicates))] : []),
    ...(needsSender
      ? [
          any(
            passes(SENDER, (id) => typeof id === "string"),
            not(present(SENDER)),
          ),
        ]
      : []),
  );
}

/** Anyone may be made an owner later. Only the sender or the issuer can matter, and never both at once. */
function ownerLists(policies: Policy[], owners: string[]): string[][] {
  if (!policies.some(({ lease, owner_override }) => lease || owner_override)) return [owners];
  const named = policies
    .flatMap(predicatesOf)
    .filter(({ field }) => NAMES_PEOPLE.test(field))
    .flatMap((predicate) => ("values" in predicate ? predicate.values : "value" in predicate ? [predicate.value] : []))
    .filter((id) => typeof id === "string");
  const others = [...new Set(["another-owner", ...named])].filter((id) => !owners.includes(id));
  return [owners, ...others.map((id) => [...owners, id])];
}

/** A request that `wide` allows and `narrow` does not. With no `narrow`, any that `wide` allows. */
export function excess(
  wide: Policy,
  narrow: Policy | undefined,
  usualOwners: string[],
  spend = createBudget(),
): Counterexample | "none" | "unknown" {
  const policies = narrow ? [wide, narrow] : [wide];
  const [allows, stillAllows] = policies.map((policy) => compilePolicy(policy).evaluate);
  const world = all(givens(policies), among("envelope.payload.action", [wide.action]));
  const size = JSON.stringify(policies).length;

  for (const owners of ownerLists(policies, usualOwners)) {
    const found = search(
      all(narrow ? not(ofPolicy(narrow, owners)) : all(), ofPolicy(wide, owners), world),
      spend,
      size,
    );
    if (found === "none") continue;
    // The search only proposes. The evaluator has the last word.
    const request = typeof found === "object" && { ...found, owners };
    if (request && allows?.(request).allow && !stillAllows?.(request).allow)
      return owners === usualOwners ? (found as Witness) : request;
    return "unknown";
  }
  return "none";
}
