// The variables that send programs through the filter. A program that ignores them has no network at all.
import type { Environment } from "./user-settings.ts";

/** The sandbox's own loopback. Programs differ in which of these forms they understand. */
const DIRECT = "localhost,.localhost,127.0.0.1,127.0.0.0/8,::1,0.0.0.0";
const JAVA_DIRECT = "localhost|*.localhost|127.*|[::1]|0.0.0.0";

/** The package managers' own names are set too, because those outrank a proxy in their config files. */
const PROXY_NAMES = [
  ...["HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"],
  ...["npm_config_proxy", "npm_config_https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY", "CARGO_HTTP_PROXY"],
];
const DIRECT_NAMES = ["NO_PROXY", "no_proxy", "npm_config_noproxy"];

export function proxyVariables(port: number, env: Environment): Record<string, string> {
  const java = [
    ...["http", "https"].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`),
    `-Dhttp.nonProxyHosts=${JAVA_DIRECT}`,
    // Maven 3.9 ignores Java's proxy settings without this.
    "-Daether.connector.http.useSystemProperties=true",
  ];
  // The user's other options are kept, but for those that hold a proxy's login or another secret.
  const userJava = env.JAVA_TOOL_OPTIONS?.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  const kept = userJava.filter((option) => !/^[^=]*(proxy|password|secret|token|key=)|:\/\/[^/]*@/i.test(option));
  return {
    ...Object.fromEntries(PROXY_NAMES.map((name) => [name, `http://127.0.0.1:${port}`])),
    ...Object.fromEntries(DIRECT_NAMES.map((name) => [name, DIRECT])),
    NODE_USE_ENV_PROXY: "1",
    JAVA_TOOL_OPTIONS: [...kept, ...java].join(" "),
  };
}
