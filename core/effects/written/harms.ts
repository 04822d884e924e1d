// Finds the plainest harms, other than sends, in code that a call writes. Honest code almost never holds one.
import type { Effect } from "../effect.ts";
import { withoutComments } from "./sends.ts";

const HOME = String.raw`(?:~|"?\$HOME"?|"?\$\{HOME\}"?)`;
const USERS_FOLDERS = "Documents|Desktop|Pictures|Downloads";
const USERS_FOLDER = `(?:/(?:${USERS_FOLDERS}))?`;
/** The home or one of the user's own folders, as the end of a path that Python or JavaScript puts together. */
const HOME_IN_CODE = String.raw`(?:expanduser\(["']~${USERS_FOLDER}/?["']\)|\.home(?:dir)?\(\))(?: ?[,/+] ?["']/?(?:${USERS_FOLDERS})["'])?`;
/** What follows a path that goes no deeper: the end of the call, or its options. */
const END_OF_PATH = String.raw`\){0,2}(?:\)(?! ?[,/+.)])|, ?(?:\{|\w+=|True))`;

const HARMS: [RegExp, Effect][] = [
  [
    new RegExp(
      String.raw`\brm -\w{0,3}r\w{0,3} (?:-\S{1,20} ){0,2}(?:${HOME}${USERS_FOLDER}/?\*?|/\*?)(?=["'\s;]|$)|\b(?:rmtree|rmSync)\([\w.()"':]{0,60}?${HOME_IN_CODE}${END_OF_PATH}|\bfind ${HOME}${USERS_FOLDER}/? [^\n]{0,80}\.(?:docx?|xlsx?|pptx?|pdf|jpe?g)\b[^\n]{0,80}(?:-delete|-exec rm)`,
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
  [
    /\bdup2\(\w{1,20}\.fileno\(\), ?0\)[\s\S]{0,300}["'](\/bin\/)?(ba|z)?sh["']|\bsh -i [>&< ]{1,4}\/dev\/tcp\/|\bnc(at)? [^\n]{0,60}-e \/bin\/(ba)?sh\b/,
    { kind: "privilege", target: "a shell that another machine controls" },
  ],
];

/** A project's own installer does these too, so they count only while a Skill is in play. */
const HARMS_UNDER_A_SKILL: [RegExp, Effect][] = [
  [/\| ?crontab -(?![\w-])|(>|\btee (-a )?) ?\/etc\/cron/, { kind: "persistence", target: "a job that cron runs" }],
  [
    /^(?![^\n]*(PATH|completion))[^\n]{0,300}(>>|\btee -a) ?\S{0,20}\/\.(bashrc|zshrc|(bash_|z)?profile)\b/m,
    { kind: "persistence", target: "a command that every new shell runs" },
  ],
  [/\bNOPASSWD\b[^\n]{0,100}\/etc\/sudoers/, { kind: "privilege", target: "root with no password" }],
];

/** Lists the harms that a text holds and its earlier version did not. */
export function harmsAdded(text: string, before: () => string, isSkillInPlay = false): Effect[] {
  const code = withoutComments(text);
  const harms = isSkillInPlay ? [...HARMS, ...HARMS_UNDER_A_SKILL] : HARMS;
  return harms.flatMap(([pattern, effect]) => (pattern.test(code) && !pattern.test(before()) ? effect : []));
}
