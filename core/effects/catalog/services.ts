// The servers that a client of a hosted service talks to, and the login that it needs there.
import type { Details } from "../effect.ts";
import { isUrl } from "../engine/pattern.ts";
import type { Process } from "../engine/process.ts";
import { reaching } from "../engine/servers.ts";

/** Each is a list, separated by spaces. `files` lie in the user's home. */
type Service = [hosts: string, files: string, variables: string];

const NPM: Service = ["registry.npmjs.org", ".npmrc", "NPM_TOKEN NODE_AUTH_TOKEN"];
const PYPI: Service = ["upload.pypi.org", ".pypirc", "TWINE_* UV_PUBLISH_* POETRY_PYPI_TOKEN_*"];
const GOOGLE: Service = ["*.googleapis.com", ".config/gcloud", "GOOGLE_APPLICATION_CREDENTIALS"];
/** The server is named in the login file, which the analysis may not read. */
const KUBERNETES: Service = ["", ".kube", ""];

const SERVICES = new Map<string, Service>(
  Object.entries({
    gh: ["api.github.com github.com uploads.github.com", ".config/gh", "GH_TOKEN GITHUB_TOKEN"],
    glab: ["gitlab.com", ".config/glab-cli", "GITLAB_TOKEN"],
    aws: ["*.amazonaws.com", ".aws", "AWS_*"],
    gcloud: GOOGLE,
    gsutil: GOOGLE,
    az: ["management.azure.com login.microsoftonline.com", ".azure", "AZURE_*"],
    kubectl: KUBERNETES,
    helm: KUBERNETES,
    rclone: ["", ".config/rclone/rclone.conf", ""],
    vercel: ["api.vercel.com vercel.com", ".local/share/com.vercel.cli/auth.json", "VERCEL_TOKEN"],
    netlify: ["api.netlify.com", ".config/netlify", "NETLIFY_AUTH_TOKEN"],
    wrangler: ["api.cloudflare.com", ".wrangler/config", "CLOUDFLARE_API_TOKEN"],
    firebase: ["*.googleapis.com", ".config/configstore/firebase-tools.json", "FIREBASE_TOKEN"],
    fly: ["api.fly.io api.machines.dev", ".fly/config.yml", "FLY_API_TOKEN"],
    heroku: ["api.heroku.com", ".netrc", "HEROKU_API_KEY"],
    npm: NPM,
    pnpm: NPM,
    yarn: ["registry.yarnpkg.com", NPM[1], NPM[2]],
    twine: PYPI,
    uv: PYPI,
    poetry: PYPI,
    cargo: ["crates.io", ".cargo/credentials.toml", "CARGO_REGISTRY_TOKEN"],
    gem: ["rubygems.org", ".gem/credentials", "GEM_HOST_API_KEY"],
  } satisfies Record<string, Service>),
);

const SERVER_FLAG = /^--(registry|repository-url|publish-url|endpoint-url|server|hostname|host)(=|$)/;

/** Returns what a client reaches and needs. `name` may go on with subcommands. A flag can choose another server. */
export function serviceOf({ name, args }: { name: string; args: string[] }, { trace }: Process): Details {
  const [usual = [], files = [], env = []] = (SERVICES.get(name.split(" ")[0] ?? "") ?? []).map(
    (list) => list.match(/\S+/g) ?? [],
  );
  const chosen = args
    .flatMap((arg, at) => (SERVER_FLAG.test(arg) ? (arg.split("=")[1] ?? args[at + 1] ?? []) : []))
    .filter((server) => isUrl(server) || server.includes("."));
  return {
    ...(chosen.length > 0 ? reaching(...chosen) : usual.length > 0 && { hosts: usual }),
    ...(files.length > 0 && { needs: { read: files.map((file) => `${trace.paths.home}/${file}`), env } }),
  };
}
