import { expect, test } from "vitest";
import { periodOf } from "../../core/audit/period.ts";

const at = (time) => Date.parse(time) / 1000;
const inBerlin = (query, now = "2027-03-05T12:00Z") => periodOf(query, "Europe/Berlin", at(now));

test.each([
  ["today", "2027-03-04T23:30Z", "2027-03-05T00:00+01:00", "2027-03-06T00:00+01:00"],
  ["Yesterday", "2027-03-01T12:00Z", "2027-02-28T00:00+01:00", "2027-03-01T00:00+01:00"],
  ["yesterday", "2027-03-29T00:30+02:00", "2027-03-28T00:00+01:00", "2027-03-29T00:00+02:00"],
  ["yesterday", "2027-10-31T23:30+01:00", "2027-10-30T00:00+02:00", "2027-10-31T00:00+02:00"],
])("%s at %s is a whole day in the home's timezone", (day, now, start, end) => {
  expect(inBerlin({ since: day, until: day }, now)).toEqual({ since: at(start), until: at(end) });
});

test.each([
  ["today", "yesterday", "the start (Fri 5 Mar 2027) must be earlier than the end (Thu 4 Mar 2027)"],
  ["1h", "2027-03-01T15:00", "the start (Fri 5 Mar 2027, 12:00) must be earlier than the end (Mon 1 Mar 2027, 15:00)"],
])("a period from %s until %s is refused in words", (since, until, message) => {
  expect(() => inBerlin({ since, until })).toThrow(message);
});
