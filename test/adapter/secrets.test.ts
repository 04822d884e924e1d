import { expect, test } from "vitest";
import { readSecret } from "../../core/config/secrets.ts";

const source = { readFile: () => " from a file \n\n", env: { SECRET: " from a variable ", EMPTY: "" } };

test("a password keeps its spaces, and loses only its file's final newlines", () => {
  expect(readSecret("password", "file", undefined, source)).toBe(" from a file ");
  expect(readSecret("password", undefined, "SECRET", source)).toBe(" from a variable ");
});

test("a token loses all the white space around it", () => {
  expect(readSecret("token", "file", undefined, source)).toBe("from a file");
  expect(readSecret("token", undefined, "SECRET", source)).toBe("from a variable");
});

test("a config need not name a secret, but a variable that it names must be set", () => {
  expect(readSecret("token", undefined, undefined, source)).toBeUndefined();
  for (const name of ["EMPTY", "MISSING"])
    expect(() => readSecret("token", undefined, name, source)).toThrow(`the environment variable ${name} is not set`);
});
