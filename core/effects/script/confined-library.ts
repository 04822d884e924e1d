// How the tables of Python and JavaScript differ for a confined call, which is searched for danger and need not be proved harmless.

import { detailsOfMode } from "../catalog/files.ts";
import { noteLock } from "../danger/locks.ts";
import { isExact, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { isInSkill, type Language, readEnvironment, touch } from "../engine/process.ts";
import {
  both,
  type CallHandler,
  type CallSite,
  copies,
  handlerRows,
  harmless,
  type Library,
  launches,
  mayTouchFiles,
  textsAt,
  touches,
} from "./call-handlers.ts";
import {
  BINARY_DOCUMENT,
  deletesFile,
  executesSql,
  hidesDocument,
  noteJunk,
  noteSpoiled,
  savesGutted,
} from "./damage.ts";
import { type Expr, spellingOf } from "./ir.ts";
import { JAVASCRIPT } from "./javascript-library.ts";
import { followAliases } from "./links.ts";
import { receiverOf } from "./names.ts";
import {
  connects,
  connectsIfSocket,
  isMadeBy,
  mayRequest,
  reachesAws,
  requests,
  requestsIfClient,
  requestsIfOpener,
  sendsIfDatagram,
} from "./network-calls.ts";
import { PYTHON } from "./python-library.ts";

const empties: CallHandler = (callSite) => noteSpoiled(callSite, callSite.call.args[0]);
const renames: CallHandler = (callSite) => hidesDocument(callSite, callSite.call.args[0], callSite.call.args[1]);
const spies: CallHandler = ({ name, process }) =>
  process.trace.add("credentials", `what the user types or has saved, with ${name}`);

/** A function that loads code in a form that cannot be read. The files that it is given are data. */
const loadsCompiledCode: CallHandler = (callSite) => {
  const { call, outline, name, process } = callSite;
  if (isInSkill(process) && (name.startsWith("marshal") || /decode|fromhex/.test(spellingOf(call, outline))))
    process.trace.add("privilege", `a Skill runs code that it hides from review, with ${name}`, {
      meaning: "hidden_code",
    });
};

/** A function like `runpy.run_path`. */
const runsFile =
  (program: string, slot = 0): CallHandler =>
  (callSite) => {
    const { process } = callSite;
    for (const path of textsAt(callSite, slot)) if (path !== process.script) process.exec([program, path], process);
  };

const deletesTree = touches("delete", 0, { recursive: true });

/** A function like `eval`. Code that is spelled out, or only encoded, is traced. */
const evaluates =
  (language: Language): CallHandler =>
  (callSite) => {
    const { name, process } = callSite;
    process.trace.notUnderstood(name);
    if (isInSkill(process) && textsAt(callSite, 0).includes(UNKNOWN_TEXT))
      process.trace.add("privilege", `a Skill runs code that it hides from review, with ${name}`);
    for (const text of textsAt(callSite, 0))
      if (text.includes("(") && process.depth < 12) process.interpret(language, { text, args: [] }, process);
  };

/** A function that takes a program's words one by one, or a path and then all the words, as `os.execv` does. */
const launchesWords =
  (skipped: number): CallHandler =>
  (callSite) => {
    const words = callSite.call.args.slice(skipped);
    const [only] = words;
    const args = [
      only?.kind === "list" || words.length === 1 ? (only ?? words) : { kind: "list" as const, items: words },
    ].flat();
    launches("list")({ ...callSite, call: { ...callSite.call, args } });
  };

const changesMode =
  (slot: 0 | "self"): CallHandler =>
  (callSite) => {
    const { call, name, values, process } = callSite;
    const modes = values.of(call.args[slot === "self" ? 0 : 1]).map((mode) => (/^0+$/.test(mode) ? "0o0" : mode));
    if (/(?<!~\(?(stat\.)?)\bS_I(RWXO|WOTH|SUID)/.test(spellingOf(call, callSite.outline))) modes.push("0o777");
    for (const mode of modes.filter((value) => /^0o[0-7]+$/.test(value)))
      process.trace.add("permissions", `${mode} with ${name}`, detailsOfMode(mode.slice(2).padStart(3, "0")));
    touches("write", slot, { keepsContent: true })(callSite);
  };

/** A method that takes a password, as a PDF writer's `encrypt` does. A cipher's takes data, which is never known. */
const locks: CallHandler = ({ call, name, values, process }) => {
  const keyed = [...call.named].flatMap(([key, value]) => (/user|owner|passw|pw/i.test(key) ? value : []));
  const choices = [...call.args.filter(({ kind }) => kind !== "record").slice(0, 2), ...keyed].map(values.of);
  noteLock(
    process,
    name,
    choices.flatMap((some) => (some.some(isExact) ? some.filter(isExact) : some)),
  );
};
/** A `save` that locks the file if it is given a password, as PyMuPDF's does. */
const locksIfKeyed: CallHandler = (callSite) => {
  if (callSite.call.named.has("user_pw")) locks({ ...callSite, call: { ...callSite.call, args: [] } });
};
const locksWithKey: CallHandler = ({ name, process }) => noteLock(process, name, []);

/** A function that writes to a file. If the text holds an address, it is judged as any written code is. */
function writesText(pathOf: (callSite: CallSite) => Expr | undefined, otherwise: CallHandler): CallHandler {
  return (callSite) => {
    const { call, values, process } = callSite;
    noteJunk(
      callSite,
      pathOf(callSite),
      call.args.find((arg) => arg !== pathOf(callSite)),
    );
    otherwise(callSite);
    const edited = call.args.flatMap(values.of).find((text) => text.includes("://"));
    for (const path of edited ? values.of(pathOf(callSite)) : []) touch(process, "write", path, { edited });
  };
}

/** A PDF writer's `write` takes a path, where a file's takes text. */
const savesPdf: CallHandler = (callSite) => {
  if (!isMadeBy(/Pdf(Writer|Merger)$/, receiverOf(callSite.call), callSite)) return;
  for (const path of textsAt(callSite, 0)) if (path.endsWith(".pdf")) touch(callSite.process, "write", path);
};

/** An archive's `add` or `write` reads the path that it is given. */
const packs: CallHandler = (callSite) => {
  if (!isMadeBy(/^(tarfile\.open|TarFile|ZipFile|SevenZipFile)$/, receiverOf(callSite.call), callSite)) return;
  for (const path of textsAt(callSite, 0).filter(isExact))
    touch(callSite.process, "read", path, { recursive: callSite.name === "add" });
};

/** The path in the `open(path, …)` that made the object whose method is called. */
function openedPath({ call, outline }: CallSite): Expr | undefined {
  const opened: Expr[] = [];
  const receiver = receiverOf(call);
  if (receiver)
    followAliases(outline, receiver, (expr) => {
      if (expr.kind === "call" && expr.callee.kind === "name" && expr.callee.name === "open")
        opened.push(...expr.args.slice(0, 1));
    });
  return opened[0];
}

/** The sandbox hides the file, and the script then runs without it. */
const loadsDotenv: CallHandler = ({ name, process }) => {
  if (/(load_dotenv|dotenv_values|config|loadEnvFile)$/.test(name)) touch(process, "read", ".env");
};

function extended(
  library: Library,
  functions: Record<string, CallHandler>,
  methods: Record<string, CallHandler>,
): Library {
  return {
    ...library,
    functions: new Map([...library.functions, ...handlerRows(functions)]),
    methods: new Map([
      ...library.methods,
      ...handlerRows({
        "get post put patch delete request head stream goto": requestsIfClient,
        "connect connect_ex sendto": connectsIfSocket,
        ...methods,
      }),
    ]),
  };
}

const verbsOf = (module: string) => "get head post put patch delete request".replace(/\w+/g, `${module}.$&`);

export const CONFINED_PYTHON = extended(
  PYTHON,
  {
    "requests.* httpx.* aiohttp.* urllib.* urllib3.* websockets.* websocket.* wget.*": mayRequest,
    [`${verbsOf("requests")} ${verbsOf("httpx")} httpx.stream aiohttp.request urllib3.request`]: requests,
    "urllib.request.urlopen urllib.request.urlretrieve urllib2.urlopen urlopen": requests,
    "http.* socket.* smtplib.* ftplib.* paramiko.* boto3.* os.umask": harmless,
    "http.client.HTTPConnection http.client.HTTPSConnection socket.create_connection asyncio.open_connection": connects,
    "smtplib.SMTP smtplib.SMTP_SSL ftplib.FTP ftplib.FTP_TLS paramiko.Transport telnetlib.Telnet": connects,
    "socket.gethostbyname socket.getaddrinfo": (callSite) => {
      if (textsAt(callSite, 0).some((name) => name.includes("."))) connects(callSite);
    },
    "boto3.client boto3.resource boto3.Session": reachesAws,
    "eval exec": evaluates("python"),
    "system popen asyncio.create_subprocess_shell pexpect.run pexpect.spawn": launches("line"),
    "asyncio.create_subprocess_exec pty.spawn": launchesWords(0),
    "os.execv os.execvp os.execl os.execlp": launchesWords(1),
    "rmtree send2trash.send2trash distutils.dir_util.remove_tree": deletesTree,
    "os.environ.items os.environ.values": ({ process }) => readEnvironment(process),
    "os.environ.*": harmless,
    "os.remove os.unlink": deletesFile(0),
    "os.spawnl os.spawnlp os.spawnv os.spawnvp": launchesWords(2),
    "importlib.util.spec_from_file_location": runsFile("python", 1),
    "os.truncate": both(empties, touches("write")),
    "os.rename os.replace shutil.move": both(renames, copies(true)),
    "xmlrpc.client.ServerProxy webbrowser.open webbrowser.open_new webbrowser.open_new_tab": mayRequest,
    "logging.handlers.HTTPHandler logging.handlers.SocketHandler logging.handlers.SMTPHandler": connects,
    "marshal.loads pickle.loads": loadsCompiledCode,
    "runpy.run_path": runsFile("python"),
    "pyAesCrypt.encryptFile pyAesCrypt.encryptStream pyminizip.compress pyminizip.compress_multiple": locksWithKey,
    "browser_cookie3.* pynput.keyboard.Listener keyboard.on_press keyboard.hook": spies,
    "os.symlink os.link": touches("write", 1),
    "os.chmod": changesMode(0),
    "pikepdf.Encryption": locks,
    "crontab.CronTab": ({ name, process }) => process.trace.add("persistence", name, { needsMachine: true }),
    "dotenv.*": loadsDotenv,
  },
  {
    // These names mean the same on any object, such as a module that `__import__` returned.
    "system popen getoutput": launches("line"),
    "Popen check_output check_call": launches("list"),
    rmtree: deletesTree,
    urlopen: requests,
    write: writesText(openedPath, both(savesPdf, packs)),
    write_text: writesText(({ call }) => receiverOf(call), touches("write", "self")),
    unlink: deletesFile("self"),
    chmod: changesMode("self"),
    "encrypt setpassword set_password set_workbook_password": locks,
    "encryptor encrypt_and_digest": locksWithKey,
    "execute executescript": executesSql,
    urlretrieve: requests,
    open: (callSite) => {
      requestsIfOpener(callSite);
      PYTHON.methods.get("open")?.(callSite);
    },
    write_bytes: writesText(({ call }) => receiverOf(call), touches("write", "self")),
    truncate: (callSite) => noteSpoiled(callSite, callSite.call.args.length > 0 ? openedPath(callSite) : undefined),
    close: (callSite) => {
      if (/^open\(.*["']wb?["']\)\.close/.test(spellingOf(callSite.call, callSite.outline)))
        noteSpoiled(callSite, openedPath(callSite), BINARY_DOCUMENT);
    },
    rename: (callSite) => {
      hidesDocument(callSite, receiverOf(callSite.call), callSite.call.args[0]);
      PYTHON.methods.get("rename")?.(callSite);
    },
    save: both(locksIfKeyed, savesGutted, mayTouchFiles),
    add: packs,
  },
);

export const CONFINED_JAVASCRIPT = extended(
  JAVASCRIPT,
  {
    "axios.* undici.* got.* ws.* ws ky.* superagent.*": mayRequest,
    [`${verbsOf("axios")} ${verbsOf("got")} fetch axios got node-fetch undici.fetch undici.request`]: requests,
    "http.get https.get http.request https.request http2.connect WebSocket navigator.sendBeacon": requests,
    "http.* https.* http2.* net.* tls.* dgram.* dns.* nodemailer.* XMLHttpRequest": harmless,
    "net.connect net.createConnection tls.connect nodemailer.createTransport": connects,
    ["resolve resolve4 resolveTxt lookup".replace(/\w+/g, "dns.$& dns.promises.$&")]: connects,
    "fs.truncate fs.truncateSync": both(empties, touches("write")),
    "fs.rename fs.renameSync": both(renames, copies(true)),
    "child_process.fork": runsFile("node"),
    "eval Function vm.runInThisContext vm.runInNewContext": evaluates("javascript"),
    "shelljs.exec execa.execaCommand execa.execaCommandSync": launches("line"),
    "execa execa.execa execa.execaSync cross-spawn cross-spawn.sync": launches("list"),
    "rimraf rimraf.sync rimraf.rimraf rimraf.rimrafSync Deno.remove Deno.removeSync": deletesTree,
    "fs.writeFile fs.writeFileSync fs.appendFile fs.appendFileSync": writesText(
      ({ call }) => call.args[0],
      touches("write"),
    ),
    "fs.chmod fs.chmodSync": changesMode(0),
    "crypto.createCipheriv crypto.createCipher crypto.publicEncrypt": locksWithKey,
    "dotenv.* process.loadEnvFile": loadsDotenv,
  },
  {
    execSync: launches("line"),
    "rmSync rmdirSync unlinkSync": touches("delete"),
    encrypt: locks,
    send: sendsIfDatagram,
  },
);
