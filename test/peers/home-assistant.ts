import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { folder, ROOT } from "../support/files.ts";
import { freePort } from "../support/net.ts";

const VERSION = "2026.12.2";
const VENV = join(ROOT, `node_modules/.cache/home-assistant-${VERSION}`);

/** From PyPI, once. It needs Python 3.14.2 or later, which `PYTHON` can name. */
export function installHomeAssistant() {
  if (existsSync(join(VENV, "bin/hass"))) return;
  execFileSync(process.env.PYTHON ?? "python3.14", ["-m", "venv", "--clear", VENV], { stdio: "inherit" });
  execFileSync(
    join(VENV, "bin/pip"),
    ["install", "--quiet", "--disable-pip-version-check", `homeassistant==${VERSION}`],
    { stdio: "inherit" },
  );
}

/** What the integration `mobile_app` imports, through the cloud, camera and voice integrations. None of those is started. */
const MOBILE_APP_NEEDS = [
  ...["PyNaCl", "Pillow", "numpy", "av", "PyTurboJPEG", "mutagen", "ha-ffmpeg", "aiohasupervisor", "hass-nabucasa"],
  ...["openai", "hassil", "home-assistant-intents", "gazetteer-matcher", "pymicro-vad", "pyspeex-noise"],
];

/** Adds the app's packages, at the versions that Home Assistant pins. */
export function installMobileApp() {
  const pins = join(VENV, "lib/python3.14/site-packages/homeassistant/package_constraints.txt");
  const args = ["install", "--quiet", "--disable-pip-version-check", "--constraint", pins, ...MOBILE_APP_NEEDS];
  execFileSync(join(VENV, "bin/pip"), args, { stdio: "inherit" });
}

const setBolt = (verb) => [{ action: `input_boolean.turn_${verb}`, target: { entity_id: "input_boolean.bolt" } }];

export async function realHomeAssistant(settings = {}, integrations = {}) {
  const port = await freePort();
  const dir = folder({
    "configuration.yaml": {
      http: { server_host: "127.0.0.1", server_port: port },
      homeassistant: settings,
      websocket_api: {},
      api: {},
      ...integrations,
      input_boolean: { bolt: { initial: true }, pump: {}, motion: {} },
      input_button: { bell: {} },
      input_number: { marker: { min: 0, max: 1e6 } },
      template: [
        {
          lock: [
            {
              name: "templated",
              state: "{{ is_state('input_boolean.bolt', 'on') }}",
              lock: setBolt("on"),
              unlock: setBolt("off"),
            },
          ],
        },
      ],
    },
  });

  const ha = {
    url: `http://127.0.0.1:${port}`,

    /** Resolves once its API listens, which is before it has started. */
    async launch() {
      const child = spawn(join(VENV, "bin/python"), [join(ROOT, "test/peers/home_assistant.py"), dir], {
        stdio: ["pipe", "pipe", "inherit"],
      });
      const ended = once(child, "close");
      let said = "";
      child.stdout.on("data", (text) => (said += text));
      ha.finishStarting = () => child.stdin.write("\n");
      ha.stop = () => child.stdin.end() && ended;
      onTestFinished(() => child.kill("SIGKILL") && ended);
      await expect.poll(() => said.endsWith("\n") || child.exitCode !== null, { timeout: 120_000 }).toBe(true);
      expect(said).toMatch(/^tokens /);
      ha.tokens ??= JSON.parse(said.replace("tokens ", ""));
      ha.token = ha.tokens.Skillguard;
    },

    /** Through its REST API, as anyone but Skillguard might. */
    async call(service, entity_id, data = {}) {
      const response = await fetch(`${ha.url}/api/services/${service.replace(".", "/")}`, {
        method: "POST",
        headers: { authorization: `Bearer ${ha.token}` },
        body: JSON.stringify({ entity_id, ...data }),
      });
      expect(response.status).toBe(200);
    },
  };
  await ha.launch();
  ha.finishStarting();
  return ha;
}
