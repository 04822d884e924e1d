import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { printable } from "../../core/base/text.ts";
import { decodeAsWritten, encodeLike } from "../../core/input/decode.ts";
import { parseSource } from "../../core/input/document.ts";
import { merged, mergeIntoYaml } from "../../core/input/yaml-merge.ts";
import { asBlock } from "../../core/input/yaml-text.ts";
import { runs } from "../fuzz/runs.ts";

const LAMP = { devices: { lamp: { kind: "light" } } };
const ENTRY = "lamp: { kind: light }";

test.each([
  ["a block", "devices:\n  a: { x: 1 } # mine\nz: 1\n", `devices:\n  a: { x: 1 } # mine\n  ${ENTRY}\nz: 1\n`],
  ["a missing section", "z:    1\n# the end\n", `z:    1\n\ndevices:\n  ${ENTRY}\n# the end\n`],
  ["a file with no last line ending", "devices:\n  a: 1", `devices:\n  a: 1\n  ${ENTRY}`],
  ["an empty section", "devices:\nz: 1\n", `devices:\n  ${ENTRY}\nz: 1\n`],
  ["an empty section with a comment", "devices:  # none yet\nz: 1\n", `devices:  # none yet\n  ${ENTRY}\nz: 1\n`],
  ["a section of only comments", "devices:\n  # a: 1\n\n# z\nz: 1\n", `devices:\n  # a: 1\n  ${ENTRY}\n\n# z\nz: 1\n`],
  ["empty braces", "devices: {} # none\n", `devices: # none\n  ${ENTRY}\n`],
  ["null", "devices: ~\n", `devices:\n  ${ENTRY}\n`],
  ["four spaces", "z:\n    a: 1\n", `z:\n    a: 1\n\ndevices:\n    ${ENTRY}\n`],
  ["CRLF", "devices:\r\n  a: 1 # mine\r\nz: 1\r\n", `devices:\r\n  a: 1 # mine\r\n  ${ENTRY}\r\nz: 1\r\n`],
  ["CR", "devices:\r  a: 1\rz: 1\r", `devices:\r  a: 1\r  ${ENTRY}\rz: 1\r`],
  ["mixed line endings", "devices:\n  a: 1\r\nz: 1\r\n", `devices:\n  a: 1\n  ${ENTRY}\r\nz: 1\r\n`],
  ["braces", "devices: {a: 1}\n", `devices: {a: 1, ${ENTRY}}\n`],
  ["braces over lines", "devices: {\n  a: 1 # mine\n}\n", `devices: {\n  a: 1, # mine\n  ${ENTRY}\n}\n`],
  ["a trailing comma", "devices: {\n  a: 1,\n}\n", `devices: {\n  a: 1,\n  ${ENTRY},\n}\n`],
  ["an empty section in braces", "{ devices: , z: 1 }", `{ devices: { ${ENTRY} } , z: 1 }`],
  ["JSON", '{"devices":{}}', '{"devices": {"lamp":{"kind":"light"}}}'],
  ["a block of text", "devices:\n  a: |\n    # text\nz: 1\n", `devices:\n  a: |\n    # text\n  ${ENTRY}\nz: 1\n`],
  [
    "a comment inside the last entry",
    "devices:\n  a:\n    x: 1\n    # y: 2\n",
    `devices:\n  a:\n    x: 1\n    # y: 2\n  ${ENTRY}\n`,
  ],
  ["document markers", "---\nz: 1\n...\n", `---\nz: 1\n\ndevices:\n  ${ENTRY}\n...\n`],
  ["anchors elsewhere", "z: &z 007\ndevices:\n  a: *z\n", `z: &z 007\ndevices:\n  a: *z\n  ${ENTRY}\n`],
])("an entry is added to %s, and the rest stays as it was written", (_, before, after) => {
  expect(mergeIntoYaml(before, LAMP)).toBe(after);
});

test.each([
  ["g: [a]\n", "g: [a, b]\n"],
  ["g:\n- a # mine\nz: 1\n", "g:\n- a # mine\n- b\nz: 1\n"],
  ["g: []\n", "g: [ b ]\n"],
])("a list grows in its own style: %j", (before, after) => {
  expect(mergeIntoYaml(before, { g: ["b"] })).toBe(after);
});

test.each([
  ["an anchor that is used again", "devices: &d\n  a: 1\nz: *d\n"],
  ["an alias", "z: &d\n  a: 1\ndevices: *d\n"],
  ["a merge key", "z: &d\n  devices: { a: 1 }\n<<: *d\n"],
  ["a comment in empty braces", "devices: {\n  # none\n}\n"],
])("nothing is added where that would change or lose something: %s", (_, before) => {
  expect(mergeIntoYaml(before, LAMP)).toBeUndefined();
});

test.each([
  ["UTF-8", Buffer.from("é\r\n")],
  ["UTF-8 with a mark", Buffer.from("\ufeffé\r\n")],
  ["UTF-16LE", Buffer.from("\ufeffé\r\n", "utf16le")],
  ["UTF-16BE", Buffer.from("\ufeffé\r\n", "utf16le").swap16()],
])("a file in %s is written back in the same bytes", (_, bytes) => {
  expect(encodeLike(bytes, decodeAsWritten(bytes, "file"))).toEqual(bytes);
});

test("a config that was pasted with its Markdown fence is told so", () => {
  expect(() => parseSource("```yaml\nversion: 1\n```\n", "config")).toThrow("config:1:1  this line is the fence");
});

const TRICKY = [
  "007",
  "0x1f",
  "1e3",
  "null",
  "~",
  "on",
  "a: b",
  "a #b",
  "*a",
  "<<",
  "---",
  " a ",
  "\u001b[2J",
  "\u202e",
  "\ud800",
];
const texts = fc.oneof(fc.constantFrom(...TRICKY), fc.string({ unit: "binary" }), fc.string());

test("any text stays text, and is safe to print", () => {
  const property = fc.property(texts, (name) => {
    const value = { devices: { "007": { name, values: [name] } } };
    const lines = asBlock(value);
    expect(lines).toHaveLength(2);
    expect(lines.map(printable)).toEqual(lines);
    expect(parse(Buffer.from(lines.join("\n")).toString())).toEqual(value);
  });
  fc.assert(property, runs(100));
});

test("in any layout, a merge gives the merged value and deletes nothing but an empty value", () => {
  const entries = (...keys) =>
    fc.dictionary(fc.constantFrom(...keys), fc.record({ name: texts }), { noNullPrototype: true });
  const sections = (inner) => fc.dictionary(fc.constantFrom("p", "q"), inner, { minKeys: 1, noNullPrototype: true });
  const layouts = fc.record({
    indent: fc.constantFrom(2, 3, 4),
    collectionStyle: fc.constantFrom("any", "block", "flow"),
    lineWidth: fc.constantFrom(0, 40),
    nullStr: fc.constantFrom("", "~", "null"),
    doubleQuotedAsJSON: fc.constant(true),
  });
  const files = sections(fc.option(sections(fc.option(entries("a", "b")))));
  const additions = sections(sections(fc.record({ c: fc.record({ name: texts }, { noNullPrototype: true }) })));
  const property = fc.property(files, additions, layouts, (file, added, layout) => {
    const before = stringify(file, layout);
    const after = mergeIntoYaml(before, added);
    expect(parse(after)).toEqual(merged(parse(before), added));
    let at = 0;
    for (const character of before.replace(/ ?(null|~|\{\})|\s/g, ""))
      at = after.indexOf(character, at) + 1 || Infinity;
    expect(at).toBeLessThanOrEqual(after.length);
  });
  fc.assert(property, runs(30));
});
