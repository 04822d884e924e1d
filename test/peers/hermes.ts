import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { stringify } from "yaml";
import { cached, fillOnce, fromCondaForge } from "./conda.ts";
import { guardedHost, under } from "./guarded-host.ts";

const VERSION = "0.19.0";
const PREFIX = cached(`hermes-agent-${VERSION}`);

/** From PyPI, once. Hermes needs Python 3.11 to 3.13. */
export async function installHermes() {
  const fits = /^Python 3\.1[123]\./.test(execFileSync("python3", ["--version"], { encoding: "utf8" }));
  const python = fits ? "python3" : join(await fromCondaForge("python", "3.12"), "python3");
  await fillOnce(PREFIX, () => {
    execFileSync(python, ["-m", "venv", PREFIX]);
    const install = ["install", "--quiet", "--disable-pip-version-check", `hermes-agent==${VERSION}`];
    execFileSync(join(PREFIX, "bin/pip"), install, { stdio: "inherit" });
  });
}

const settingsFor = (base_url) => ({
  model: { provider: "custom", default: "agent", base_url, api_key: "unused", context_length: 200_000 },
  // Hermes would download a scanner, packages and a list of models.
  security: { tirith_enabled: false, allow_lazy_installs: false },
  model_catalog: { enabled: false },
  lsp: { enabled: false },
});

/** Hermes has no switch for some of its look-ups, such as its check for updates. This fails them before they are sent. */
const LOOPBACK_ONLY = `
import sys

def refuse(event, args):
    host = args[0] if event == "socket.getaddrinfo" else args[1][0] if event == "socket.connect" and isinstance(args[1], tuple) else None
    if host not in (None, "127.0.0.1", "localhost"):
        raise OSError(f"this test has no network, so it cannot reach {host}")

sys.addaudithook(refuse)
`;

const COMMAND_LINE = `
from hermes_cli.main import main
sys.exit(main())
`;

/** Runs one turn as Hermes's chat gateway and its scheduler do, which need services that a test cannot have. */
const ONE_TURN = `
from agent.skill_commands import build_skill_invocation_message
from run_agent import AIAgent
url, message, platform, sender = sys.argv[1:]
if message.startswith("/"):
    message = build_skill_invocation_message(*message.split(" ", 1))
agent = AIAgent(base_url=url, api_key="unused", provider="custom", model="agent", platform=platform, user_id=sender)
agent.run_conversation(message)
`;

/** A Hermes that `skillguard connect` has guarded. `personal` are files in its own folder. */
export async function realHermes(scripts, { settings = {}, personal = {}, ...more } = {}) {
  const userFiles = (url) => ({
    ...under(".hermes", personal),
    ".hermes/config.yaml": stringify({ ...settingsFor(url), ...settings }),
  });
  const host = await guardedHost("hermes", { scripts, userFiles, variables: { NO_COLOR: "1" }, ...more });
  const python = (code, ...args) => host.run(join(PREFIX, "bin/python"), "-I", "-c", LOOPBACK_ONLY + code, ...args);
  return {
    ...host,
    ask: (message, ...flags) => python(COMMAND_LINE, "chat", "--quiet", ...flags, "--query", message),
    turnFrom: (platform, sender, message) => python(ONE_TURN, host.model.url, message, platform, sender),
  };
}
