// The files that `connect` puts in Hermes's plugin folder. Hermes runs on unguarded if a plugin cannot load, so the loader
// stands alone, and blocks every call if the rest of Skillguard has been moved, or does not fit this version of Hermes.
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PLUGIN = fileURLToPath(new URL("./plugin.py", import.meta.url));
const HEADING = "# Written by `skillguard connect hermes`. `skillguard disconnect hermes` removes it.";

export const hermesHome = () => process.env.HERMES_HOME || join(homedir(), ".hermes");

export const MANIFEST = `${HEADING}
name: skillguard
description: Has Skillguard review each tool call.
`;

export const loaderFor = (credential: string) => `${HEADING}
PLUGIN = ${JSON.stringify(PLUGIN)}
NODE = ${JSON.stringify(process.execPath)}
CREDENTIAL = ${JSON.stringify(credential)}


def register(context):
    try:
        plugin = {"__name__": __name__, "__file__": PLUGIN}
        with open(PLUGIN, encoding="utf-8") as source:
            exec(compile(source.read(), PLUGIN, "exec"), plugin)
        plugin["register"](context, NODE, CREDENTIAL)
    except Exception as error:
        advice = "Tell the user to run \`skillguard connect hermes\` again."
        message = f"Skillguard's plugin could not load, so this call did not run: {error!r}. {advice}"
        context.register_hook("pre_tool_call", lambda **_: {"action": "block", "message": message})
`;
