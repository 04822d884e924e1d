import { ANYTHING, baseName, joined, NAME } from "../pattern.ts";
import { type Process, pathIn } from "../process.ts";
import { bindingsOf, calledName, dottedNames, receiverOf } from "./names.ts";
import type { Call, Expr, Outline } from "./outline.ts";

const MAX_CHOICES = 48;
const MAX_LENGTH = 4096;

/** What comes from a file, the network or a decoder, and so could be any text at all. */
const OPAQUE =
  /^(read|readlines?|read_text|read_bytes|readFile(Sync)?|loads?|safe_load|input|chr|fromCharCode|fromCodePoint|atob|\w*decode\w*|unhexlify|fromhex|unquote|decompress|bytes|bytearray|reversed?|translate|check_output|getoutput|execSync)$/i;
const STEMS = /^(stem|splitext)$/;

export type Values = ReturnType<typeof createValues>;

/** Works out what text an expression may hold. Whatever is made from nothing suspect is taken to be an ordinary name. */
export function createValues(outline: Outline, args: string[], process: Process) {
  const { home, temporary } = process.trace.setting;
  const known = new Map<Expr | Expr[], string[]>();
  const given = args.map((arg) => arg.replace(/^--[\w-]+=/, "")).filter((arg) => !arg.startsWith("-"));

  const distinct = (values: string[]) => {
    const kept = [
      ...new Set(values.map((value) => (value.length > MAX_LENGTH ? ANYTHING : process.trace.counted(value)))),
    ];
    // Many plain names are as good as one. Only what could lead elsewhere has to be told apart.
    const fewer =
      kept.length > MAX_CHOICES
        ? [NAME, ...kept.filter((value) => /^[/~.]|\*|\.\.|:\/\//.test(value) || value.includes(ANYTHING))]
        : kept;
    return fewer.length > MAX_CHOICES ? [ANYTHING] : fewer;
  };
  const orName = (values: string[]) => (values.length > 0 ? values : [NAME]);
  const every = (exprs: (Expr | undefined)[]) => distinct(exprs.flatMap((expr) => (expr ? valuesOf(expr) : [])));
  const product = (lists: string[][], combine: (head: string, tail: string) => string) =>
    lists.reduce(
      (heads, tails) => distinct(heads.flatMap((head) => orName(tails).map((tail) => combine(head, tail)))),
      [""],
    );
  const paths = (exprs: Expr[]) => product(exprs.map(valuesOf), joined);
  const withHome = (path: string) => path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, home);
  const stem = (path: string) => path.replace(/\.\w+$/, "").replace(/\*$/, NAME);
  const parent = (path: string) => (path.includes(ANYTHING) ? path : `${path}/..`);

  /** A name that depends on itself adds nothing the second time round. */
  function once(key: Expr | Expr[], compute: () => string[]): string[] {
    process.trace.spend();
    if (!known.has(key)) known.set(key, []).set(key, distinct(compute()));
    return known.get(key) ?? [];
  }

  function variable(name: string): string[] {
    const usual: Record<string, string | undefined> = {
      HOME: home,
      USERPROFILE: home,
      TMPDIR: temporary[0],
      PWD: pathIn(process, "."),
    };
    return [process.env.get(name) ?? (Object.hasOwn(usual, name) ? usual[name] : undefined) ?? NAME];
  }

  function ofMember(expr: Extract<Expr, { kind: "member" }>): string[] {
    const [dotted = ""] = dottedNames(expr);
    if (/^(sys|process)\.argv$/.test(dotted)) return orName(given);
    if (dotted.startsWith("process.env.")) return variable(expr.name);
    if (/^import\.meta\.(url|filename|dirname)$/.test(dotted))
      return valuesOf(expr.of).map(expr.name === "dirname" ? parent : String);
    if (/^(sys\.executable|process\.execPath)$/.test(dotted)) return [dotted.startsWith("sys") ? "python" : "node"];
    if (/\.(sep|pardir)$/.test(dotted)) return [expr.name === "sep" ? "/" : ".."];

    const fields = outline.fields.get(expr.name) ?? [];
    if (/^parents?$/.test(expr.name)) return valuesOf(expr.of).map(parent);
    if (/^(name|stem|suffix|length)$/.test(expr.name))
      return [
        ...valuesOf(expr.of).map((path) =>
          expr.name === "name" ? baseName(path) : path.includes(ANYTHING) ? path : NAME,
        ),
        ...every(fields),
      ];
    return every([...fields, expr.of]);
  }

  function ofIndex({ of, at }: Extract<Expr, { kind: "index" }>): string[] {
    const [dotted] = dottedNames(of);
    const position = at?.kind === "text" ? Number(at.text) : Number.NaN;
    if (dotted === "os.environ" || dotted === "process.env") return every([at]).flatMap(variable);
    if (dotted === "sys.argv" && position > 0) return [args[position - 1] ?? NAME];
    if (dotted === "process.argv" && position > 1) return [args[position - 2] ?? NAME];
    if (of.kind === "member" && of.name === "parents")
      return valuesOf(of).map((path) => path + "/..".repeat(position || 0));
    return valuesOf(of);
  }

  function ofCall(call: Call): string[] {
    const name = calledName(call);
    const [dotted = ""] = dottedNames(call.callee);
    const isLibrary = /^(os|path|posixpath|pathlib|glob|tempfile|fs|process|url|shutil)\b/.test(dotted);
    const receiver = isLibrary ? undefined : receiverOf(call);
    const operands = [...(receiver ? [receiver] : []), ...call.args];
    const subject = () => orName(every(operands.slice(0, 1)));
    const own = outline.functions.get(name);

    if (/^(Path|PurePath|joinpath|resolve)$/.test(name) || (name === "join" && isLibrary))
      return paths(operands).map((path) => path || ".");
    if (/^(home|homedir)$/.test(name)) return [home];
    if (/^(getcwd|cwd)$/.test(name)) return ["."];
    if (/^(gettempdir|tmpdir)$/.test(name)) return [temporary[0] ?? "/tmp"];
    if (/^(mk[sd]temp(Sync)?|(Named)?Temporary(File|Directory))$/.test(name)) return [`${temporary[0]}/${NAME}`];
    if (/^expand(user|vars)$/.test(name)) return subject().map(withHome);
    if (name === "dirname") return subject().map(parent);
    if (name === "basename") return subject().map(baseName);
    if (STEMS.test(name)) return subject().map(stem);
    if (name === "with_suffix") return product([subject().map(stem), every(call.args)], (head, tail) => head + tail);
    if (name === "with_name") return product([subject().map(parent), every(call.args)], joined);
    if (name === "relative_to" || name === "relpath")
      return subject().map((path) => (path.includes(ANYTHING) ? path : NAME));
    if (/^(listdir|readdir(Sync)?)$/.test(name)) return ["*"];
    if (/^(iterdir|scandir)$/.test(name)) return (operands.length > 0 ? subject() : ["."]).map((path) => `${path}/*`);
    if (name === "walk") return subject().flatMap((path) => [`${path}/**`, "*"]);
    if (/^i?glob(Sync)?$/.test(name)) return paths(operands.slice(0, receiver ? 2 : 1));
    if (name === "rglob") return product([subject(), ["**"], every(call.args)], joined);
    if (name === "which") return subject();
    if (name === "getenv" || dotted === "os.environ.get")
      return [...every(call.args.slice(0, 1)).flatMap(variable), ...every(call.args.slice(1))];
    if (/^parse_(known_)?args$/.test(name))
      return orName([
        ...given,
        ...every(
          outline.calls
            .filter((other) => calledName(other) === "add_argument")
            .map(({ named }) => named.get("default")),
        ),
      ]);
    if (name === "format") return formatted(subject(), orName(every([...call.args, ...call.named.values()])));
    if (/^replace(All)?$/.test(name) && call.args.length === 2) return replaced(subject(), call.args.map(valuesOf));
    if (name === "join" && receiver) return every(operands).some((value) => value.includes("/")) ? [ANYTHING] : [NAME];
    if (/^(strftime|isoformat|toISOString|len|int|float|range|uuid4|sub)$/.test(name)) return [NAME];
    if (own) return every(own.flatMap(({ scope }) => scope.returns));
    if (OPAQUE.test(name) || (dotted === "Buffer.from" && call.args.length > 1)) return [ANYTHING];
    // `x.strip(" ")` is about x, and `sorted(x)` is too.
    return receiver && !/^(get|map|concat)$/.test(name) ? valuesOf(receiver) : every(operands);
  }

  function formatted(templates: string[], values: string[]): string[] {
    return templates.flatMap((template) =>
      values.map((value) => template.replace(/\{[^}]*\}|%[-\d.]*[a-z]/g, () => value)),
    );
  }

  function replaced(values: string[], [olds = [], news = []]: string[][]): string[] {
    const [old] = olds;
    return old ? values.flatMap((value) => orName(news).map((next) => value.replaceAll(old, next))) : values;
  }

  function valuesOf(expr: Expr): string[] {
    switch (expr.kind) {
      case "text":
        return [expr.text];
      case "concat":
        return once(expr, () => product(expr.items.map(valuesOf), (head, tail) => head + tail));
      case "path":
        return once(expr, () => paths(expr.items));
      case "list":
      case "either":
      case "spread":
        return every(expr.items);
      case "record":
        return every([...expr.fields.values()]);
      case "name": {
        const bindings = bindingsOf(expr) ?? [];
        return once(bindings, () => every(bindings));
      }
      case "member":
        return once(expr, () => ofMember(expr));
      case "index":
        return once(expr, () => ofIndex(expr));
      case "call":
        return once(expr, () => ofCall(expr));
      case "function":
        return every(expr.scope.returns);
      case "module":
        return expr.name === "import.meta" ? every(outline.fields.get("import.meta") ?? []) : [];
    }
  }

  /** The lists that an expression may be, such as a command line that is built up in steps. */
  function listsOf(expr: Expr, seen: Expr[] = []): Expr[][] {
    process.trace.spend();
    const inner = (item: Expr) => (seen.includes(item) ? [] : listsOf(item, [...seen, item]));
    if (expr.kind === "list")
      return expr.items.reduce<Expr[][]>(
        (heads, item) => {
          const spread = item.kind === "spread" ? item.items.flatMap(inner) : [];
          process.trace.spend(heads.length * spread.length);
          return heads.flatMap((head) => (spread.length > 0 ? spread : [[item]]).map((tail) => [...head, ...tail]));
        },
        [[]],
      );
    if (expr.kind === "either") return expr.items.flatMap(inner);
    if (expr.kind === "call" && calledName(expr) === "split")
      return every([dottedNames(expr.callee)[0] === "shlex.split" ? expr.args[0] : receiverOf(expr)]).map((line) =>
        line.split(/\s+/).map((word) => ({ kind: "text", text: word })),
      );
    if (expr.kind === "concat") {
      const [heads = [], tails = []] = expr.items.map(inner);
      return heads.flatMap((head) =>
        (tails.length > 0 ? tails : [expr.items.slice(1)]).map((tail) => [...head, ...tail]),
      );
    }
    const bindings = (expr.kind === "name" && bindingsOf(expr)) || [];
    const isAddition = (bound: Expr) => bound.kind === "list" && bound.isAddition;
    const added = bindings
      .filter(isAddition)
      .flatMap(inner)
      .flat()
      .flatMap((item) => inner(item)[0] ?? [item]);
    return bindings
      .filter((bound) => !isAddition(bound))
      .flatMap(inner)
      .map((list) => [...list, ...added]);
  }

  return { of: (expr: Expr | undefined) => (expr ? orName(valuesOf(expr)) : []), listsOf };
}
