// The program that the OpenCode plugin starts for each event.
import { OPENCODE } from "../../../core/hosts/opencode.ts";
import { serveRelay } from "../relay/serve.ts";

await serveRelay({ id: "opencode", profile: OPENCODE, readTool: "read" });
