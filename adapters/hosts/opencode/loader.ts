// The file that `connect` puts in OpenCode's plugin folder. OpenCode runs on unguarded if a plugin cannot load, so this
// file stands alone, and denies every call if the rest of Skillguard has been moved or removed.
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PLUGIN = fileURLToPath(new URL("./plugin.js", import.meta.url));

export const configDir = () => join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode");
export const loaderFile = () => join(configDir(), "plugins/skillguard.js");

export const loaderFor = (
  credential: string,
) => `// Written by \`skillguard connect opencode\`. \`skillguard disconnect opencode\` removes it.
import { fileURLToPath, pathToFileURL } from "node:url";

const PLUGIN = ${JSON.stringify(PLUGIN)};
const NODE = ${JSON.stringify(process.execPath)};
const CREDENTIAL = ${JSON.stringify(credential)};

export async function Skillguard(input) {
  try {
    const { createHooks } = await import(pathToFileURL(PLUGIN).href);
    return createHooks(input, { node: NODE, credential: CREDENTIAL, loader: fileURLToPath(import.meta.url) });
  } catch (error) {
    const advice = "Tell the user to run \`skillguard connect opencode\` again.";
    return {
      async "tool.execute.before"() {
        throw new Error(\`Skillguard's plugin could not load, so this call did not run: \${error}. \${advice}\`);
      },
    };
  }
}
`;
