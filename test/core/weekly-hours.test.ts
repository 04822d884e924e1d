import { expect, test } from "vitest";
import { checkHoursCome } from "../../core/authorization/lease-period.ts";
import { WeeklyHours } from "../../core/base/calendar.ts";
import { tidyHours } from "../../core/base/weekly-hours.ts";
import { deciderFor, NIGHT } from "./house.ts";

test.each([
  ["08:00 - 18:00", "08:00-18:00"],
  [" 08:00-18:00 ", "08:00-18:00"],
  ["08:00\u00a0–\u00a018:00", "08:00-18:00"],
  ["MON–Fri  8:00—18:00", "mon-fri 8:00-18:00"],
  ["Monday to Friday, 08:00 to 18:00", "mon-fri 08:00-18:00"],
  ["Tues, Thurs and Saturdays 22:00 − 06:00", "tue,thu,sat 22:00-06:00"],
])("the hours %j are read as %s", (typed, usual) => {
  expect([WeeklyHours.parse(typed), tidyHours(typed)]).toEqual([typed, usual]);
});

test.each(["9-5", "1:00-5:00pm", "08:00 - 08:00", "08:00", "monster 08:00-18:00", "08:00-25:00", " "])(
  "%j is refused, with an example",
  (typed) => expect(() => WeeklyHours.parse(typed)).toThrow("mon-fri 09:00-17:00"),
);

test("a policy reads hours as they were typed", () => {
  const decide = deciderFor({ guards: [{ ...NIGHT, hours: ["Tuesday 09:00 – 12:30 "] }] });
  expect(["12:29", "12:30"].map((time) => decide({ at: `2027-01-05T${time}Z` }).failed.length)).toEqual([0, 1]);
});

const at = (time) => Date.parse(time) / 1000;
const check =
  (hours, start, end, context = {}) =>
  () =>
    checkHoursCome(
      { hours, expires_at: at(end) },
      { now: at(start), timezone: "Europe/London", clockSynchronised: true, ...context },
    );

test.each([
  [
    "its end is its hours' start",
    ["tue 09:00-12:00"],
    "2027-01-04T10:00Z",
    "2027-01-05T09:00Z",
    "2027-01-05T09:00:00Z",
  ],
  [
    "its start is its hours' end",
    ["tue 09:00-12:00"],
    "2027-01-05T12:00Z",
    "2027-01-11T12:00Z",
    "2027-01-12T09:00:00Z",
  ],
  [
    "the clocks skip its hours",
    ["sun 01:10-01:50"],
    "2027-03-22T00:00Z",
    "2027-04-01T00:00Z",
    "2027-04-04T01:10:00+01:00",
  ],
])("a lease is refused if %s", (_, hours, start, end, first) => {
  expect(check(hours, start, end)).toThrow(`first begins at ${first}. Make the lease last longer, or change its hours`);
});

test.each([
  ["it has one second of them", ["tue 09:07-09:08"], "2027-01-04T10:00:30Z", "2027-01-05T09:07:01Z"],
  ["it starts after midnight within them", ["mon 22:00-06:00"], "2027-01-05T05:00Z", "2027-01-05T05:10Z"],
  ["only the second of them comes", ["sat 09:00-10:00", "11:30-12:00"], "2027-01-05T11:00Z", "2027-01-05T12:00Z"],
  ["the clocks jump into them", ["sun 01:30-02:10"], "2027-03-28T00:45Z", "2027-03-28T01:05Z"],
])("a lease with hours is accepted if %s", (_, hours, start, end) => {
  expect(check(hours, start, end)).not.toThrow();
});

test("a clock that has yet to be set refuses no hours", () => {
  const unset = { clockSynchronised: false };
  expect(check(["tue 09:00-12:00"], "1970-01-01T00:00Z", "1970-01-01T01:00Z", unset)).not.toThrow();
});
