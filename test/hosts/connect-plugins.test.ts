// `connect`, `disconnect` and `doctor` for the hosts that load a plugin from a file of ours: OpenCode and Hermes.
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { CONNECTORS } from "../../services/tools/connect/connectors/index.ts";
import { removeSettings, writeSettings } from "../../services/tools/connect/index.ts";
import { useHome } from "./machine.ts";

const CONFIG = ".hermes/config.yaml";
const HERMES_LOADER = ".hermes/plugins/skillguard/__init__.py";
const OPENCODE_LOADER = ".config/opencode/plugins/skillguard.js";
const UNSET = { XDG_CONFIG_HOME: "", HERMES_HOME: "", HERMES_SAFE_MODE: "", OPENCODE_PURE: "" };

function userWith(files = {}) {
  const HOME = useHome({ "coder.json": "{}", "plugin.js": "", ...files }, UNSET);
  const at = (name) => join(HOME, name);
  const read = (name) => readFileSync(at(name), "utf8");
  return {
    at,
    read,
    connect: (host) => writeSettings(host, at("coder.json")).changed,
    /** Run from source, a loader names a compiled plugin that is not there. */
    pretendInstalled: (loader) =>
      writeFileSync(at(loader), read(loader).replace(/PLUGIN = ".*"/, `PLUGIN = "${at("plugin.js")}"`)),
  };
}

const BEFORE = "# Mine\nmode:   0755  # octal\nquiet: yes\n";
const AFTER = "\n# The end\ntoolsets:\n- web\n";

test.for([
  ["no plugins", BEFORE, `${BEFORE}plugins:\n  enabled:\n    - skillguard\n`],
  ["only comments", "# Mine", "# Mine\nplugins:\n  enabled:\n    - skillguard\n"],
  ["an empty section", `plugins:\n${BEFORE}`, `plugins:\n  enabled:\n    - skillguard\n${BEFORE}`],
  [
    "other plugins",
    `${BEFORE}plugins:\n  enabled:\n  - notes # useful\n  disabled: []\n${AFTER}`,
    `${BEFORE}plugins:\n  enabled:\n  - notes # useful\n  - skillguard\n  disabled: []\n${AFTER}`,
  ],
  [
    "a list in brackets",
    `plugins:\n    enabled: [notes]\n${AFTER}`,
    `plugins:\n    enabled: [notes, skillguard]\n${AFTER}`,
  ],
])("Hermes's settings with %s keep all that they had, and disconnect gives them back", ([, before, after]) => {
  const { at, read, connect } = userWith({ [CONFIG]: before });
  expect([connect("hermes"), connect("hermes")]).toEqual([true, false]);
  expect(read(CONFIG)).toEqual(after);
  expect(read(HERMES_LOADER)).toContain(at("coder.json"));

  removeSettings("hermes", true);
  expect([read(CONFIG), existsSync(at(HERMES_LOADER))]).toEqual([before, false]);
});

test("disconnect keeps what the user changed in Hermes's settings since connect", () => {
  const { at, read, connect } = userWith({ [CONFIG]: BEFORE });
  connect("hermes");
  writeFileSync(at(CONFIG), read(CONFIG) + AFTER);
  removeSettings("hermes", true);
  expect(read(CONFIG)).toBe(BEFORE + AFTER);
});

test("if Hermes's settings are a link, the plugin goes beside the link, where Hermes looks for it", () => {
  const { at, read, connect } = userWith({ "dotfiles/hermes.yaml": BEFORE });
  mkdirSync(at(".hermes"));
  symlinkSync(at("dotfiles/hermes.yaml"), at(CONFIG));
  connect("hermes");
  expect(read("dotfiles/hermes.yaml")).toContain("skillguard");
  expect([existsSync(at(HERMES_LOADER)), existsSync(at("dotfiles/plugins"))]).toEqual([true, false]);

  removeSettings("hermes", true);
  expect([read(CONFIG), existsSync(at(HERMES_LOADER))]).toEqual([BEFORE, false]);
});

test.for([
  ["a: [", "not valid YAML"],
  ["- a\n", "not a mapping"],
  ["plugins:\n  enabled: notes\n", "not a list"],
  ["plugins:\n  disabled: [skillguard]\n", "plugins.disabled"],
])("Hermes is left alone if its settings are %j", ([before, reason]) => {
  const { at, read, connect } = userWith({ [CONFIG]: before });
  expect(() => connect("hermes")).toThrow(reason);
  expect([read(CONFIG), existsSync(at(HERMES_LOADER))]).toEqual([before, false]);
});

test("OpenCode gets one file, which disconnect removes, and another's file of that name is left alone", () => {
  const { at, connect } = userWith();
  expect([connect("opencode"), connect("opencode")]).toEqual([true, false]);
  removeSettings("opencode", true);
  expect(existsSync(at(OPENCODE_LOADER))).toBe(false);

  writeFileSync(at(OPENCODE_LOADER), "// Mine\n");
  expect(() => connect("opencode")).toThrow("Skillguard did not write it");
  expect(removeSettings("opencode", true).changed).toBe(false);
  expect(JSON.stringify(CONNECTORS.opencode.check())).toContain("not connected");
});

const failing = (words) => ({ status: "fail", detail: expect.stringContaining(words), fix: expect.any(String) });

test.for([
  ["opencode", OPENCODE_LOADER, "OPENCODE_PURE"],
  ["hermes", HERMES_LOADER, "HERMES_SAFE_MODE"],
])("doctor notices that %s's plugin has lost a file, or is switched off", ([host, loader, variable]) => {
  const { at, connect, pretendInstalled } = userWith();
  connect(host);
  pretendInstalled(loader);
  expect(CONNECTORS[host].check()).toMatchObject({ status: "ok", detail: expect.stringContaining("the plugin is") });
  rmSync(at("coder.json"));
  expect(CONNECTORS[host].check()).toEqual(failing(at("coder.json")));
  vi.stubEnv(variable, "1");
  expect(CONNECTORS[host].check()).toEqual(failing(variable));
});

test("doctor notices a Hermes profile with no plugin, and a plugin that is not enabled", () => {
  const { at, connect, pretendInstalled } = userWith();
  connect("hermes");
  pretendInstalled(HERMES_LOADER);
  mkdirSync(at(".hermes/profiles/work"), { recursive: true });
  writeFileSync(at(".hermes/profiles/work/config.yaml"), "");
  expect(CONNECTORS.hermes.check()).toMatchObject({ status: "warn", fix: expect.stringContaining("profiles/work") });

  writeFileSync(at(CONFIG), "");
  expect(CONNECTORS.hermes.check()).toEqual(failing("does not enable it"));
  writeFileSync(at(CONFIG), "plugins: { enabled: [skillguard], disabled: [skillguard] }");
  expect(CONNECTORS.hermes.check()).toMatchObject({ fix: "hermes plugins enable skillguard" });
});
