import {
  type CallHandler,
  causes,
  changesMode,
  copies,
  deeds,
  extracts,
  harmless,
  type Library,
  launches,
  lists,
  opens,
  reaches,
  touches,
} from "./call-handlers.ts";

const words = (text: string) => new Set(text.trim().split(/\s+/));

const MODEST = words(`
  assert buffer crypto events os path perf_hooks querystring readline stream string_decoder test timers url util zlib
  @jest @testing-library adm-zip ajv archiver chai chalk cheerio commander csv-parse csv-stringify date-fns dayjs docx docxtemplater
  exceljs fast-xml-parser glob ics js-yaml jszip lodash mammoth markdown-it marked minimist mocha moment papaparse pdf-lib pdf-parse pdfkit
  pizzip pptxgenjs react react-dom react-icons semver sharp uuid vitest xlsx xml2js yaml yargs zod`);

const POWERFUL = words(
  "fs child_process process http https http2 net tls dgram dns axios node-fetch undici got ws nodemailer dotenv",
);

const unclear = causes("not_understood");

/** Node has most of these twice. */
const withSync = (table: Record<string, CallHandler>) =>
  Object.fromEntries(Object.entries(table).map(([names, deed]) => [names.replace(/\w+/g, "$& $&Sync"), deed]));

export const JAVASCRIPT: Library = {
  safeModules: MODEST,
  trackedModules: POWERFUL,
  environment: "process.env",
  escapes: /^(constructor|mainModule|createRequire|createCipheriv|publicEncrypt)$/,

  functions: new Map([
    ...deeds({
      "eval Function require globalThis global module.require WebAssembly.* Worker Deno.* Bun.*": unclear,
      "fetch http.get https.get axios.get": reaches("fetch"),
      "WebSocket XMLHttpRequest navigator.sendBeacon axios node-fetch got ws": reaches("send"),
      "http.* https.* http2.* net.* tls.* dgram.* dns.* axios.* undici.* got.* ws.* nodemailer.*": reaches("send"),
      "dotenv.* process.env process.loadEnvFile": causes("credentials"),
      "require.main require.resolve fs.constants.*": harmless,
    }),
    ...deeds(
      {
        "argv argv.* exit exitCode cwd platform arch version versions.* pid stdout stderr stdin stdout.* stderr.* stdin.* on once nextTick hrtime hrtime.* uptime memoryUsage execPath":
          harmless,
        chdir: lists(),
      },
      "process.",
    ),
    ...deeds(
      withSync({
        "exists stat lstat access realpath close read write fstat": harmless,
        "readdir opendir glob": lists(),
        "readFile createReadStream readJson": touches("read"),
        "writeFile appendFile createWriteStream truncate outputFile writeJson": touches("write"),
        "mkdir mkdtemp ensureDir": touches("write", 0, { keepsContent: true }),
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
    ...deeds(withSync({ exec: launches("line"), "spawn execFile": launches("list") }), "child_process."),
  ]),

  methods: new Map(deeds({ extractAllTo: extracts })),
};
