interface Progress {
  approvals_needed?: number;
  approved_by?: string[];
}

/** Says how far a hold that needs several owners has got, as in "1 of 2 (alex)". A hold for one owner has no progress. */
export function describeProgress({ approvals_needed = 1, approved_by = [] }: Progress): string | undefined {
  if (approvals_needed === 1) return undefined;
  const who = approved_by.length > 0 ? ` (${approved_by.join(", ")})` : "";
  return `${approved_by.length} of ${approvals_needed}${who}`;
}

/** Whether this owner has said yes already, so that the hold now waits only for other owners. */
export function waitsForOthers({ approvals_needed = 1, approved_by = [] }: Progress, owner: string): boolean {
  return approved_by.includes(owner) && approved_by.length < approvals_needed;
}
