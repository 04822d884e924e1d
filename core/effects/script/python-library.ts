// What the modules and functions that Python code can use would do.
import { isExact } from "../engine/pattern.ts";
import {
  both,
  type CallHandler,
  causes,
  changesMode,
  copies,
  extracts,
  getsVariable,
  globs,
  handlerRows,
  harmless,
  type Library,
  launches,
  lists,
  mayTouchFiles,
  moduleSet,
  opens,
  reaches,
  setsVariable,
  touches,
} from "./call-handlers.ts";
import { dottedNames, receiverOf } from "./names.ts";

const SAFE_MODULES = moduleSet(`
  __future__ abc argparse array ast asyncio base64 binascii bisect bz2 calendar cmath codecs collections colorsys concurrent
  configparser contextlib copy csv dataclasses datetime decimal difflib doctest email enum errno fnmatch fractions functools gc glob
  gzip hashlib heapq html inspect io itertools json locale logging lzma math mimetypes numbers operator pathlib platform posixpath
  pprint queue random re secrets shlex sqlite3 stat statistics string struct sys tarfile tempfile textwrap threading time timeit
  tomllib traceback types typing typing_extensions unicodedata unittest uuid warnings weakref xml zipfile zlib zoneinfo
  atexit cProfile filecmp getopt gettext graphlib hmac ipaddress keyword mailbox pstats quopri reprlib tokenize tracemalloc wave
  attr attrs bs4 camelot chardet click cv2 dateutil defusedxml docx docxtpl fitz fpdf hypothesis icalendar img2pdf jinja2 jsonschema lxml
  mammoth markdown markitdown matplotlib networkx numpy odf openpyxl pandas pdf2image pdfminer pdfplumber PIL pikepdf plotly polars pptx
  pyarrow pydantic pymupdf pypandoc pypdf PyPDF2 pypdfium2 pytesseract pytest pytz qrcode reportlab rich scipy seaborn six sklearn
  statsmodels sympy tabulate toml tqdm weasyprint xlrd xlsxwriter xlwt yaml`);

const TRACKED_MODULES = moduleSet(
  "os shutil subprocess requests httpx aiohttp urllib urllib3 http socket smtplib ftplib paramiko boto3 builtins importlib dotenv keyring",
);

const notUnderstood = causes("not_understood");
const folder = { keepsContent: true, makesFolder: true };

/**
 * `getattr(shape, "text", "")` is ordinary. A name that is worked out, or a module for a subject, could be anything.
 */
const reflects: CallHandler = (callSite) => {
  const [subject, member] = callSite.call.args;
  const isPlain = callSite.values
    .of(member)
    .every((name) => !name.startsWith("__") && (isExact(name) || name.length === 1));
  if (
    !isPlain ||
    (subject && dottedNames(subject).some((name) => TRACKED_MODULES.has(name) || /^(sys|__builtins__)$/.test(name)))
  )
    notUnderstood(callSite);
};

/** `Path.open` takes a mode. Any other `open`, such as PIL's, takes a path. */
const opensEither: CallHandler = (callSite) => {
  const [first] = callSite.values.of(callSite.call.args[0]);
  const receiver = receiverOf(callSite.call);
  const isModule = receiver !== undefined && dottedNames(receiver).length > 0;
  (!isModule && (first === undefined || /^[rwaxbt+]{1,3}$/.test(first)) ? opens("self") : mayTouchFiles)(callSite);
};

const renames: CallHandler = (callSite) => {
  // Text has a `replace` too, and a table a `rename`, but neither takes just one argument.
  if (callSite.call.args.length === 1 && callSite.call.named.size === 0 && callSite.call.args[0]?.kind !== "either")
    copies(true, false, "self")(callSite);
};

/** With a password that nobody has seen, the file is as good as gone. */
const encrypts: CallHandler = (callSite) => {
  const { args, named } = callSite.call;
  if (![...args, ...named.values()].flatMap(callSite.values.of).every(isExact)) notUnderstood(callSite);
};

export const PYTHON: Library = {
  safeModules: SAFE_MODULES,
  trackedModules: TRACKED_MODULES,
  environment: "os.environ",
  escapes:
    /^(__(subclasses|globals|builtins|import|code|loader|getattribute)__|f_(globals|locals)|os|subprocess|system|popen|read_pickle|unsafe_load|create_subprocess_\w+|open_connection)$/,

  functions: new Map([
    ...handlerRows({
      "open io.open io.FileIO codecs.open gzip.open bz2.open lzma.open tarfile.open zipfile.ZipFile": opens(),
      "eval exec compile __import__ globals locals breakpoint sys.modules sys.modules.* operator.attrgetter operator.methodcaller timeit.timeit cProfile.run cProfile.runctx":
        notUnderstood,
      "getattr setattr": reflects,
      vars: (callSite) => (callSite.call.args.length === 0 ? notUnderstood : harmless)(callSite),
      "glob.glob glob.iglob": lists(),
      "sqlite3.connect": touches("write"),
      "mailbox.mbox mailbox.Maildir": touches("read"),
      "importlib.util.find_spec importlib.metadata.*": harmless,
      "platform.system urllib.parse.* urllib.error.* http.HTTPStatus.* requests.exceptions.* socket.AF_UNIX socket.SOCK_STREAM":
        harmless,
      "requests.get requests.head httpx.get urllib.request.urlopen urllib.request.urlretrieve": reaches("fetch"),
      "requests.* httpx.* aiohttp.* urllib.* urllib3.* http.* socket.* smtplib.* ftplib.* paramiko.* boto3.*":
        reaches("send"),
      "dotenv.* keyring.*": causes("credentials"),
    }),
    ...handlerRows(
      {
        "path.* sep linesep pathsep devnull name curdir pardir getcwd getpid cpu_count fspath urandom close fdopen fsync stat access PathLike R_OK W_OK X_OK F_OK SEEK_END environ.copy":
          harmless,
        "listdir scandir walk": lists(),
        "mkdir makedirs rmdir utime": touches("write", 0, folder),
        "remove unlink": touches("delete"),
        "rename replace": copies(true),
        chmod: changesMode(),
        "chown umask": causes("permissions"),
        "setuid seteuid setgid": causes("privilege"),
        "system popen": launches("line"),
        "getenv environ.get": getsVariable,
        "putenv environ.setdefault environ.pop": setsVariable,
        "environ environ.*": causes("credentials"),
        chdir: lists(),
      },
      "os.",
    ),
    ...handlerRows(
      {
        "which copyfileobj get_terminal_size disk_usage ignore_patterns Error": harmless,
        "copy copy2 copyfile": copies(false),
        copytree: copies(false, true),
        move: copies(true),
        rmtree: touches("delete", 0, { recursive: true }),
        make_archive: both(touches("write"), touches("read", 2, { recursive: true })),
        unpack_archive: both(touches("read"), touches("write", 1, { recursive: true })),
        chown: causes("permissions"),
      },
      "shutil.",
    ),
    ...handlerRows(
      {
        "PIPE DEVNULL STDOUT CalledProcessError TimeoutExpired SubprocessError CompletedProcess": harmless,
        "run call check_call check_output Popen": launches("list"),
        "getoutput getstatusoutput": launches("line"),
      },
      "subprocess.",
    ),
  ]),

  methods: new Map(
    handlerRows({
      "read_text read_bytes": touches("read", "self"),
      "write_text write_bytes": touches("write", "self"),
      "touch mkdir rmdir": touches("write", "self", folder),
      unlink: touches("delete", "self"),
      open: opensEither,
      "rename replace": renames,
      chmod: changesMode("self"),
      "symlink_to hardlink_to": notUnderstood,
      iterdir: lists("self"),
      "glob rglob": globs,
      extractall: extracts,
      encrypt: encrypts,
    }),
  ),
};
