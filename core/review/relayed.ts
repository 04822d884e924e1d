// The openings of the requests that quote the agent. The user agreed to such a request, but did not type its words.
// The hook loads this file, so it imports nothing.

export const APPROVED_PLAN = "The user approved this plan, which the agent wrote:";
export const ANSWERED_QUESTION = "The agent asked";
