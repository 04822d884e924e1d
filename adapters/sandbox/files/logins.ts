// Recognises logins in text and in variables, and takes them out of settings files.
import { isSecretVariable } from "../../../core/effects/engine/path-classes.ts";

/** The `user:password@` of any URL, or the lone token that a web URL may have there. `git@` in an SSH URL is no login. */
const URL_LOGIN = /(?<=:\/\/)[^\s/@:"']*:[^\s/"']+@|(?<=https?:\/\/)[^\s/@:"']+@/gi;
/** The forms in which well-known services issue their tokens. */
const TOKEN =
  /-----BEGIN [A-Z ]*PRIVATE KEY|\b(gh[pousr]_|github_pat_|glpat-|npm_(?=[A-Za-z0-9]{36})|pypi-AgE|sk-(ant|proj)-|[sr]k_live_|xox[abeprs]-|hf_(?=[A-Za-z]{30})|AIza|eyJ[\w-]{8,}\.eyJ)[\w-]{16,}|\bA[KS]IA[A-Z0-9]{16}\b|\b(password|pwd)=[^\s;&/$]|\bauthorization: *\w|hooks\.slack\.com\//i;
/** Spellings that review's test of names leaves out. */
const SECRET_NAME =
  /(PASSWORD|PASSPHRASE|SECRET|TOKEN|APIKEY)$|(^|_)(PASS|PAT|AUTH|COOKIE|JWT)$|_PWD$|^(OP|BW)_SESSION/;
/** Names that only look secret. */
const HARMLESS_NAME = /^GIT_CONFIG_KEY_\d+$|^COREPACK_INTEGRITY_KEYS$|(^|_)(MAX|NUM)_\w*TOKENS$|ALWAYS_AUTH$/;

export function isSecretName(name: string): boolean {
  const upper = name.toUpperCase().replace(/\W/g, "_");
  return (isSecretVariable(upper) || SECRET_NAME.test(upper)) && !HARMLESS_NAME.test(upper);
}

export const withoutUrlLogins = (text: string) => text.replace(URL_LOGIN, "");
export const holdsLogin = (text: string) => TOKEN.test(text) || withoutUrlLogins(text) !== text;

/** A line that sets a name, in the syntax of an INI, YAML, TOML, JSON or shell file. */
const SETTING = /^\s*(?:export\s+|set\s+-\w+\s+(?=\w+ ))?["']?(?:\/\/\S*:)?([\w.-]+)["']?\s*[=: ]\s*(\S.*)/;
const XML_LOGIN = /<(password|passphrase|privateKey)>[^<]*<\/\1>/g;
const LOGIN_KEYS = /^(extraheader|cookiefile|npmAuthIdent|_auth)$/i;

/** Returns what is left of a line, or undefined if nothing is. */
function withoutLogin(line: string): string | undefined {
  const [, name = "", value = ""] = SETTING.exec(line) ?? [];
  // A reference to a variable gives nothing away, and a public signing key is needed to read signatures.
  const isHarmless = /^["']?\$\{?\w+\}?["']?,?\s*$/.test(value) || /^signingkey$/i.test(name);
  const rest = withoutUrlLogins(line);
  const setsLogin = (isSecretName(name) || LOGIN_KEYS.test(name)) && !isHarmless;
  if (!setsLogin && !TOKEN.test(rest)) return rest;
  // A shell's `if` must not be left with an empty body.
  return /^\s*export\s/.test(line) ? ":" : undefined;
}

/** Returns a settings file without its logins. The rest stays, so that registries and the user's identity still work. */
export const withoutLogins = (text: string) =>
  text
    .replace(XML_LOGIN, "")
    .split("\n")
    .flatMap((line) => withoutLogin(line) ?? [])
    .join("\n");
