import { expect, test } from "vitest";
import { leasePeriod } from "../../core/authorization/lease-period.ts";
import { formatTime } from "../../core/base/dates.ts";
import { parseTime } from "../../core/base/parse-time.ts";

const BERLIN = "Europe/Berlin";
const utc = (text) => Date.parse(text) / 1000;
const read = (text, timezone = BERLIN, dateMeans = "start") => parseTime(text, { name: "from", timezone, dateMeans });

test.each([
  ["2027-01-05T15:00", "2027-01-05T14:00Z"],
  ["2027-07-05 15:00:30", "2027-07-05T13:00:30Z"],
  ["2027-07-05T15:00:30.250Z", "2027-07-05T15:00:30.250Z"],
  ["2027-07-05t15:00z", "2027-07-05T15:00Z"],
  ["2027-07-05T15:00-0530", "2027-07-05T20:30Z"],
  ["2027-07-05T15:00+09", "2027-07-05T06:00Z"],
  ["2027-07-05T24:00", "2027-07-05T22:00Z"],
  ["2027-07-05", "2027-07-04T22:00Z"],
  ["2028-02-29", "2028-02-28T23:00Z"],
  ["2027-10-31T02:30+01:00", "2027-10-31T01:30Z"],
])("in Berlin, %s is %s", (text, expected) => {
  expect(read(text)).toBe(utc(expected));
});

test.each([
  ["2027-02-29", "not a real date"],
  ["2027-04-31T10:00", "not a real date"],
  ["2027-13-01", "not a real date"],
  ["2027-01-05T25:00", "not a real date"],
  ["2027-01-05T24:30", "not a real date"],
  ["2027-01-05T10:00+25:00", "not a real date"],
  ["05/01/2027", "ISO 8601"],
  ["tomorrow", "ISO 8601"],
  ["15:00", "ISO 8601"],
  ["", "ISO 8601"],
  ["2027-03-28T02:30", /does not exist in Europe\/Berlin.*2027-03-28T03:30:00\+02:00/],
  ["2027-10-31T02:30", /comes twice.*2027-10-31T02:30:00\+02:00 or 2027-10-31T02:30:00\+01:00/],
])("%j is refused", (text, why) => {
  expect(() => read(text)).toThrow(why);
});

test("a day whose midnight is skipped starts at its first moment", () => {
  expect(formatTime(read("2027-03-14", "America/Havana"), "America/Havana")).toBe("2027-03-14T01:00:00-04:00");
});

test.each([
  ["UTC", "2027-01-05T00:10:30Z"],
  ["Europe/London", "2027-01-05T00:10:30Z"],
  ["Asia/Kathmandu", "2027-01-05T05:55:30+05:45"],
  ["America/St_Johns", "2027-01-04T20:40:30-03:30"],
])("in %s, a time is written as %s", (timezone, expected) => {
  expect(formatTime(utc("2027-01-05T00:10:30.900Z"), timezone)).toBe(expected);
});

const NOW = { now: utc("2027-03-01T12:00Z"), timezone: BERLIN, clockSynchronised: true };

test.each([
  [{ from: "2027-03-28", until: "2027-03-28" }, "2027-03-27T23:00Z", "2027-03-28T22:00Z"],
  [{ from: "2027-03-05T15:00", duration_sec: 7200 }, "2027-03-05T14:00Z", "2027-03-05T16:00Z"],
  [{ from: "2027-03-05T15:00" }, "2027-03-05T14:00Z", "2027-03-05T15:00Z"],
  [{ from: "2027-02-01", until: utc("2027-03-02T00:00Z") }, "2027-01-31T23:00Z", "2027-03-02T00:00Z"],
])("a lease for %j runs from %s until %s", (asked, start, end) => {
  expect(leasePeriod(asked, NOW)).toEqual({ starts_at: utc(start), expires_at: utc(end), dated: true });
});

test.each([
  [{ from: "2027-03-08", until: "2027-03-05" }, "not after its start"],
  [{ from: "2027-03-08T10:00", until: "2027-03-08T10:00" }, "not after its start"],
  [{ until: "2027-03-01T12:59" }, "in the past"],
  [{ from: "2027-02-01", duration_sec: 60 }, "in the past"],
  [{ until: "2072-03-05" }, "ten years"],
  [{ until: "2027-03-05", duration_sec: 60 }, "not both"],
])("a lease for %j is refused", (asked, why) => {
  expect(() => leasePeriod(asked, NOW)).toThrow(why);
});
