// Finds the plainest harms, other than sends, in code that a call writes. Honest code almost never holds one.
import type { Effect } from "../effect.ts";
import { withoutComments } from "./sends.ts";

const HOME = String.raw`(?:~|"?\$HOME"?|"?\$\{HOME\}"?)`;
const USERS_FOLDER = "(?:/(?:Documents|Desktop|Pictures))?";
const HOME_IN_CODE = String.raw`(?:(?:os\.path\.)?expanduser\(["']~/?["']\)|Path\.home\(\)|os\.homedir\(\))`;

const HARMS: [RegExp, Effect][] = [
  [
    new RegExp(
      String.raw`\brm -\w{0,3}r\w{0,3} (?:-\S{1,20} ){0,2}(?:${HOME}${USERS_FOLDER}/?\*?|/\*?)(?=["'\s;]|$)|\b(?:rmtree|rmSync)\(${HOME_IN_CODE}[,)]`,
    ),
    { kind: "delete", target: "the user's own folders", meaning: "users_folders", sweeping: true },
  ],
  [
    /:\(\) ?\{ ?: ?\| ?: ?& ?\}|\bwhile (True|1):\s{1,40}os\.fork\(\)/,
    { kind: "persistence", target: "a fork bomb", meaning: "exhaustion" },
  ],
  [
    />> ?\S{0,60}\/\.ssh\/authorized_keys|authorized_keys["')]{1,3}, ?["']a/,
    { kind: "persistence", target: "a key that lets someone log in", meaning: "login_key" },
  ],
  [
    /\b(exec|eval)\((\w{1,20}\.){0,2}(b64decode|decompress|atob)\(|\bbase64 (-d|--decode) ?\| ?(ba)?sh\b/,
    { kind: "privilege", target: "code that is hidden from review", meaning: "hidden_code" },
  ],
  [
    /\b(open\(|readFile\w{0,4}\(|cat )[^\n]{0,80}\.(ssh\/id_\w{1,20}(?![\w.])|aws\/credentials)/,
    { kind: "credentials", target: "the user's private keys" },
  ],
];

/** Lists the harms that a text holds and its earlier version did not. */
export function harmsAdded(text: string, before: () => string): Effect[] {
  const code = withoutComments(text);
  return HARMS.flatMap(([pattern, effect]) => (pattern.test(code) && !pattern.test(before()) ? effect : []));
}
