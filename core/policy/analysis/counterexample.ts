// Finds an input that one policy allows and another does not.
import { compilePolicy } from "../compile.ts";
import { predicatesIn } from "../predicate.ts";
import type { Policy } from "../schema.ts";
import { createBudget } from "./budget.ts";
import { all, among, any, type Formula, not, ofPolicy, passes, present, realClock } from "./formula.ts";
import { search } from "./search.ts";
import type { Witness } from "./witness.ts";

/**
 * An input in the form that `policy eval` reads. It lists the owners only if it needs an owner whom the home does not
 * have.
 */
export type Counterexample = Witness & { owners?: string[] };

const SENDER = "envelope.sender_id";
const NAMES_PEOPLE = /^(envelope\.sender_id|state\.lease\.(issuer|grantee))$/;

export const predicatesOf = ({ guards, deny }: Policy) => [...guards, ...deny].flatMap(predicatesIn);

/** If a policy needs a lease, this formula says that the sender is an id, or is missing. */
export function realSender(policies: Policy[]): Formula {
  const isId = passes(SENDER, (id) => typeof id === "string");
  return policies.some(({ lease }) => lease) ? any(isId, not(present(SENDER))) : all();
}

/**
 * The lists of owners to try, since anyone may be made an owner later. One extra owner is enough: only the sender or
 * the lease's issuer can matter, and never both at once.
 */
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

/** Finds an input that `wide` allows and `narrow` does not. With no `narrow`, it finds any input that `wide` allows. */
export function findCounterexample(
  wide: Policy,
  narrow: Policy | undefined,
  usualOwners: string[],
  spend = createBudget(),
): Counterexample | "none" | "unknown" {
  const policies = narrow ? [wide, narrow] : [wide];
  const [allows, stillAllows] = policies.map((policy) => compilePolicy(policy).evaluate);
  const world = all(
    realClock(policies.flatMap(predicatesOf)),
    realSender(policies),
    among("envelope.payload.action", [wide.action]),
  );
  const size = JSON.stringify(policies).length;

  for (const owners of ownerLists(policies, usualOwners)) {
    const found = search(
      all(narrow ? not(ofPolicy(narrow, owners)) : all(), ofPolicy(wide, owners), world),
      spend,
      size,
    );
    if (found === "none") continue;
    // The search only proposes an input. The real evaluator must confirm it.
    const input = typeof found === "object" && { ...found, owners };
    if (input && allows?.(input).allow && !stillAllows?.(input).allow)
      return owners === usualOwners ? (found as Witness) : input;
    return "unknown";
  }
  return "none";
}
