import { describeStage, readMoveRecord } from "../../home/move-record.ts";
import { type Check, failure, ok } from "./check.ts";

/** Looks for a home that refuses to start, because it has moved to another machine or has only partly arrived. */
export const move: Check = (home) => {
  const { current } = readMoveRecord(home);
  if (!current) return ok("the home has not moved away");
  // The description says what is wrong, and then what to do.
  const [detail = "", ...advice] = describeStage(home, current).split(/(?<=\.)\s(?=To )/);
  return failure(detail, advice.join(" "));
};
