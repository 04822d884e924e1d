// What the modules and functions that JavaScript code can use would do.
import {
  type CallHandler,
  causes,
  changesMode,
  copies,
  extracts,
  handlerRows,
  harmless,
  type Library,
  launches,
  lists,
  moduleSet,
  opens,
  reaches,
  touches,
} from "./call-handlers.ts";

const SAFE_MODULES = moduleSet(`
  assert buffer crypto events os path perf_hooks querystring readline stream string_decoder test timers url util zlib
  @jest @testing-library adm-zip ajv archiver chai chalk cheerio commander csv-parse csv-stringify date-fns dayjs docx docxtemplater
  exceljs fast-xml-parser glob ics js-yaml jszip lodash mammoth markdown-it marked minimist mocha moment papaparse pdf-lib pdf-parse pdfkit
  pizzip pptxgenjs react react-dom react-icons semver sharp uuid vitest xlsx xml2js yaml yargs zod`);

const TRACKED_MODULES = moduleSet(
  "fs child_process process http https http2 net tls dgram dns axios node-fetch undici got ws nodemailer dotenv",
);

const notUnderstood = causes("not_understood");

/** Adds the `…Sync` twin of each function, which Node has for most of them. */
const withSync = (table: Record<string, CallHandler>) =>
  Object.fromEntries(Object.entries(table).map(([names, handler]) => [names.replace(/\w+/g, "$& $&Sync"), handler]));

export const JAVASCRIPT: Library = {
  safeModules: SAFE_MODULES,
  trackedModules: TRACKED_MODULES,
  environment: "process.env",
  escapes: /^(constructor|mainModule|createRequire|createCipheriv|publicEncrypt)$/,

  functions: new Map([
    ...handlerRows({
      "eval Function require globalThis global module.require WebAssembly.* Worker Deno.* Bun.*": notUnderstood,
      "fetch http.get https.get axios.get": reaches("fetch"),
      "WebSocket XMLHttpRequest navigator.sendBeacon axios node-fetch got ws": reaches("send"),
      "http.* https.* http2.* net.* tls.* dgram.* dns.* axios.* undici.* got.* ws.* nodemailer.*": reaches("send"),
      "dotenv.* process.env process.loadEnvFile": causes("credentials"),
      "require.main require.resolve fs.constants.*": harmless,
    }),
    ...handlerRows(
      {
        "argv argv.* exit exitCode cwd platform arch version versions.* pid stdout stderr stdin stdout.* stderr.* stdin.* on once nextTick hrtime hrtime.* uptime memoryUsage execPath":
          harmless,
        chdir: lists(),
      },
      "process.",
    ),
    ...handlerRows(
      withSync({
        "exists stat lstat access realpath close read write fstat": harmless,
        "readdir opendir glob": lists(),
        "readFile createReadStream readJson": touches("read"),
        "writeFile appendFile createWriteStream truncate outputFile writeJson": touches("write"),
        "mkdir mkdtemp ensureDir": touches("write", 0, { keepsContent: true, makesFolder: true }),
        open: opens(),
        "unlink rm rmdir": touches("delete"),
        "remove emptyDir": touches("delete", 0, { recursive: true }),
        copyFile: copies(false),
        "cp copy": copies(false, true),
        "rename move": copies(true),
        chmod: changesMode(),
        chown: causes("permissions"),
      }),
      "fs.",
    ),
    ...handlerRows(withSync({ exec: launches("line"), "spawn execFile": launches("list") }), "child_process."),
  ]),

  methods: new Map(handlerRows({ extractAllTo: extracts })),
};
