import { expect, test } from "vitest";
import { formatTime, setHomeTimezone } from "../../services/dashboard/format.ts";
import { reasonInWords } from "../../services/dashboard/history/words.ts";
import { actionName, senderLabel, senderName } from "../../services/dashboard/names.ts";

const heating = { id: "heating", kind: "climate", unit: "°C", args: { set: { temperature: { type: "number" } } } };
const labels = { devices: [heating], facts: [] };

test("an argument that a sender made up cannot pass for the page's own words", () => {
  expect(actionName(labels, "set(heating)", { temperature: 21 })).toBe("Set Heating to 21 °C");
  expect(actionName(labels, "set(heating)", { approval_from_owners: 2 })).toBe(
    'Set Heating with {"approval_from_owners":2}',
  );
  expect(actionName(labels, "set(removed)", { temperature: 21 })).toBe('Set Removed with {"temperature":21}');
});

test("a time in a reason is written as the page writes times, unless it is quoted or is there to be typed", () => {
  setHomeTimezone("Asia/Tokyo");
  const time = "2027-03-05T15:00:00+09:00";
  const plain = formatTime(Date.parse(time) / 1000);
  expect(reasonInWords(labels, `the lease expired at ${time}`)).toBe(`the lease expired at ${plain}`);
  for (const kept of [`got "at ${time}"`, `Write ${time}`, "at 2027-99-99T15:00:00Z"])
    expect(reasonInWords(labels, kept)).toBe(kept);
});

test.each([
  ["porter", "porter", "porter"],
  ["skill:night", "Skill night", "the Skill night"],
  ["skillguard", "Skillguard", "Skillguard"],
])("the sender %s is named in a heading and in a sentence", (id, label, name) => {
  expect([senderLabel(id), senderName(id)]).toEqual([label, name]);
});
