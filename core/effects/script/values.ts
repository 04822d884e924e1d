// Works out what text an expression may hold.
// A value that is built from nothing suspicious is taken to be an ordinary name, which stays in its folder.

import { isCredential } from "../engine/path-classes.ts";
import { baseName, decoded, joined, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { type Process, pathIn } from "../engine/process.ts";
import type { Options } from "./argparse.ts";
import { listsOf } from "./command-lines.ts";
import type { Call, Expr, Outline } from "./ir.ts";
import { exportedAs, followAliases, functionsOf } from "./links.ts";
import { bindingsOf, calledName, dottedNames, receiverOf } from "./names.ts";
import { applyTextMethod, isLiteralText } from "./text-methods.ts";

const MAX_CHOICES = 48;
const MAX_LENGTH = 4096;

/** Functions whose result comes from a file, the network or a decoder, and so could be any text at all. */
const OPAQUE =
  /^(read|readlines?|read_text|read_bytes|readFile(Sync)?|loads?|safe_load|input|chr|fromCharCode|fromCodePoint|atob|\w*decode\w*|unhexlify|fromhex|unquote|decompress|bytes|bytearray|reversed?|translate|check_output|getoutput|execSync)$/i;
const STEMS = /^(stem|splitext)$/;

const mayLeadElsewhere = (value: string) =>
  /^[/~.]|\*|\.\.|:\/\//.test(value) || value.includes(UNKNOWN_TEXT) || isCredential(`/${value}`);

export interface Values {
  /** Returns the strings that an expression may hold. They may have holes. */
  of(expr: Expr | undefined): string[];
  /** Returns the lists that an expression may be, each in its order. */
  listsOf(expr: Expr): Expr[][];
  /** Returns the keys that a dictionary or an object may have. Python's are read as if they were among its values. */
  keysOf(table: Expr): string[];
}

/** `args` is the program's command line, and `options` is what argparse would make of it. */
export function createValues(outline: Outline, args: string[], process: Process, options?: Options): Values {
  const { home, temporary } = process.trace.paths;
  const known = new Map<Expr | Expr[], string[]>();
  const given = args.map((arg) => arg.replace(/^--[\w-]+=/, "")).filter((arg) => !arg.startsWith("-"));

  const distinct = (values: string[]) => {
    const kept = [
      ...new Set(values.map((value) => (value.length > MAX_LENGTH ? UNKNOWN_TEXT : process.trace.counted(value)))),
    ];
    // Many ordinary names can be merged into one unknown name. Only values that could leave the folder are kept apart.
    const fewer = kept.length > MAX_CHOICES ? [UNKNOWN_SEGMENT, ...kept.filter(mayLeadElsewhere)] : kept;
    return fewer.length > MAX_CHOICES ? [UNKNOWN_TEXT] : fewer;
  };
  const orUnknownName = (values: string[]) => (values.length > 0 ? values : [UNKNOWN_SEGMENT]);
  const every = (exprs: (Expr | undefined)[]) => distinct(exprs.flatMap((expr) => (expr ? valuesOf(expr) : [])));
  const product = (lists: string[][], combine: (head: string, tail: string) => string) =>
    lists.reduce(
      (heads, tails) => distinct(heads.flatMap((head) => orUnknownName(tails).map((tail) => combine(head, tail)))),
      [""],
    );
  const paths = (exprs: Expr[]) => product(exprs.map(valuesOf), joined);
  const withHome = (path: string) => path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, home);
  const stem = (path: string) => path.replace(/\.\w+$/, "").replace(/\*$/, UNKNOWN_SEGMENT);
  const parent = (path: string) => (path.includes(UNKNOWN_TEXT) ? path : `${path}/..`);

  /** Computes values once for each key. A name that depends on itself adds nothing the second time round. */
  function memoized(key: Expr | Expr[], compute: () => string[]): string[] {
    process.trace.spend();
    if (!known.has(key)) known.set(key, []).set(key, distinct(compute()));
    return known.get(key) ?? [];
  }

  /** Returns every value that a name is ever given. In `p = p + x`, `p` stands for what it was given further up. */
  function ofName(bindings: Expr[]): string[] {
    for (const binding of bindings) {
      // What a call or a lookup gives must not drop out only because nothing is known of it.
      const isResult = /^(call|member|index|name|module)$/.test(binding.kind);
      const values = isResult ? orUnknownName(valuesOf(binding)) : valuesOf(binding);
      const earlier = known.get(bindings) ?? [];
      // A loop that adds `..` to a path can climb any distance.
      const climbs = (value: string) => earlier.some((old) => [`${old}/..`, `${old}../`, `../${old}`].includes(value));
      const beyond = outline.looped.has(binding) && values.some(climbs) ? [UNKNOWN_TEXT] : [];
      known.set(bindings, distinct([...earlier, ...values, ...beyond]));
    }
    return known.get(bindings) ?? [];
  }

  /** Returns the values that the code assigns to these members, of whatever object. */
  const stored = (...members: string[]) => every(members.flatMap((member) => outline.fields.get(member) ?? []));

  /** Returns the values that an environment variable may have. */
  function variable(name: string): string[] {
    const usual: Record<string, string | undefined> = {
      HOME: home,
      USERPROFILE: home,
      TMPDIR: temporary[0],
      PWD: pathIn(process, "."),
    };
    const inherited =
      process.env.get(name) ?? (Object.hasOwn(usual, name) ? usual[name] : undefined) ?? UNKNOWN_SEGMENT;
    return [inherited, ...stored(name, "environ", "env")];
  }

  function isParsedArguments(start: Expr): boolean {
    let found = false;
    followAliases(outline, start, (expr) => {
      found ||= expr.kind === "call" && /^(parse|get)_?\w*arg\w*$/i.test(calledName(expr));
    });
    return found;
  }

  function ofMember(expr: Extract<Expr, { kind: "member" }>): string[] {
    const [dotted = ""] = dottedNames(expr);
    if (/^(sys|process)\.argv$/.test(dotted)) return [...orUnknownName(given), ...stored("argv")];
    if (dotted.startsWith("process.env.")) return variable(expr.name);
    if (/^import\.meta\.(url|filename|dirname)$/.test(dotted))
      return valuesOf(expr.of).map(expr.name === "dirname" ? parent : String);
    if (/^(sys\.executable|process\.execPath)$/.test(dotted)) return [dotted.startsWith("sys") ? "python" : "node"];
    if (/\.(sep|pardir)$/.test(dotted)) return [expr.name === "sep" ? "/" : ".."];

    const option = options?.get(expr.name);
    if (option && isParsedArguments(expr.of)) return every([...option, ...(outline.fields.get(expr.name) ?? [])]);

    const getters = (outline.functions.get(expr.name) ?? []).filter(({ parameters }) => parameters.length === 0);
    const exported = dotted === "" ? [] : exportedAs(expr.name, outline);
    const fields = [...(outline.fields.get(expr.name) ?? []), ...getters, ...exported];
    if (/^parents?$/.test(expr.name)) return valuesOf(expr.of).map(parent);
    if (/^(name|stem|suffix|length)$/.test(expr.name))
      return [
        ...valuesOf(expr.of).map((path) =>
          expr.name === "name" ? baseName(path) : path.includes(UNKNOWN_TEXT) ? path : UNKNOWN_SEGMENT,
        ),
        ...every(fields),
      ];
    return every([...fields, expr.of]);
  }

  function ofIndex({ of, at }: Extract<Expr, { kind: "index" }>): string[] {
    const [dotted] = dottedNames(of);
    const position = at?.kind === "text" ? Number(at.text) : Number.NaN;
    if (dotted === "os.environ" || dotted === "process.env") return every([at]).flatMap(variable);
    if (dotted === "sys.argv" && position > 0) return [args[position - 1] ?? UNKNOWN_SEGMENT, ...stored("argv")];
    if (dotted === "process.argv" && position > 1) return [args[position - 2] ?? UNKNOWN_SEGMENT, ...stored("argv")];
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
    const subject = () => orUnknownName(every(operands.slice(0, 1)));

    if (/^(Path|PurePath|joinpath|resolve)$/.test(name) || (name === "join" && isLibrary))
      return paths(operands).map((path) => path || ".");
    if (/^(home|homedir)$/.test(name)) return [home];
    if (/^(getcwd|cwd)$/.test(name)) return ["."];
    if (/^(gettempdir|tmpdir)$/.test(name)) return [temporary[0] ?? "/tmp"];
    if (/^(mk[sd]temp(Sync)?|(Named)?Temporary(File|Directory))$/.test(name))
      return [`${temporary[0]}/${UNKNOWN_SEGMENT}`];
    if (/^expand(user|vars)$/.test(name)) return subject().map(withHome);
    if (name === "dirname") return subject().map(parent);
    if (name === "basename") return subject().map(baseName);
    if (STEMS.test(name)) return subject().map(stem);
    if (name === "with_suffix") return product([subject().map(stem), every(call.args)], (head, tail) => head + tail);
    if (name === "with_name") return product([subject().map(parent), every(call.args)], joined);
    if (name === "relative_to" || name === "relpath")
      return subject().map((path) => (path.includes(UNKNOWN_TEXT) ? path : UNKNOWN_SEGMENT));
    if (/^(listdir|readdir(Sync)?)$/.test(name)) return ["*"];
    if (/^(iterdir|scandir)$/.test(name)) return (operands.length > 0 ? subject() : ["."]).map((path) => `${path}/*`);
    if (name === "walk") return subject().flatMap((path) => [`${path}/**`, "*"]);
    if (/^i?glob(Sync)?$/.test(name)) return paths(operands.slice(0, receiver ? 2 : 1));
    if (name === "rglob") return product([subject(), ["**"], every(call.args)], joined);
    if (name === "which") return subject();
    if (name === "getenv" || dotted === "os.environ.get")
      return [...every(call.args.slice(0, 1)).flatMap(variable), ...every(call.args.slice(1))];
    if (/^parse_(known_)?args$/.test(name))
      return orUnknownName([
        ...given,
        ...every(
          outline.calls
            .filter((other) => calledName(other) === "add_argument")
            .map(({ named }) => named.get("default")),
        ),
      ]);
    if (name === "format") return formatted(subject(), [...call.args, ...call.named.values()]);
    if (name === "repeat")
      return subject().map((value) =>
        /\/|^\.\D*$/.test(value) || value.includes(UNKNOWN_TEXT) ? UNKNOWN_TEXT : UNKNOWN_SEGMENT,
      );
    if (/^replace(All)?$/.test(name) && call.args.length === 2) return replaced(subject(), call.args.map(valuesOf));
    if (name === "join" && receiver) {
      const lines = process.trace.paths.confined ? commandLines(operands) : [];
      if (lines.length > 0) return lines;
      const pieces = every(operands);
      const maySpellHiddenName = pieces.includes("") && pieces.some((piece) => piece.startsWith("."));
      return maySpellHiddenName || pieces.some((piece) => piece.includes("/") || piece.includes(UNKNOWN_TEXT))
        ? [UNKNOWN_TEXT]
        : [UNKNOWN_SEGMENT];
    }
    if (/^(strftime|isoformat|toISOString|len|int|float|range|uuid4|sub)$/.test(name)) return [UNKNOWN_SEGMENT];
    const own = functionsOf(call.callee, outline);
    if (own.length > 0) return every(own.flatMap(({ scope }) => scope.returns));
    const encoding = process.trace.paths.confined ? encodingRead(call, dotted) : undefined;
    if (encoding) return every(call.args.slice(0, 1)).map((value) => decoded(value, encoding));
    if (process.trace.paths.confined && name === "decode" && receiver && dotted !== "codecs.decode")
      return valuesOf(receiver);
    if (OPAQUE.test(name) || (dotted === "Buffer.from" && call.args.length > 1)) return [UNKNOWN_TEXT];
    if (receiver && isLiteralText(receiver)) {
      const choices = call.args.map((arg) => (isLiteralText(arg) ? valuesOf(arg) : []));
      const args = choices.map((values) => (values.length === 1 ? (values[0] ?? "") : UNKNOWN_TEXT));
      return valuesOf(receiver).flatMap((value) => applyTextMethod(name, value, args));
    }
    // `x.strip(" ")` is about x, and `sorted(x)` is too.
    if (receiver && !/^(get|pop|setdefault|map|concat)$/.test(name)) return valuesOf(receiver);
    return every([...operands, ...(receiver ? [] : call.named.values())]);
  }

  /**
   * Fills in format strings. A hole such as `{}` or `%s` takes the next argument. Any other hole may take any
   * argument.
   */
  function formatted(templates: string[], given: Expr[]): string[] {
    const fillers = given.flatMap((arg) => (arg.kind === "list" ? arg.items : arg));
    return templates.flatMap((template) => {
      const pieces = template.split(/(\{[^{}]*\}|%(?:\(\w+\))?[-\d.]*[a-z])/);
      const isInOrder = pieces.length === 2 * fillers.length + 1 && !/\{\w|%\(/.test(template);
      const choices = pieces.map((piece, at) =>
        at % 2 === 0 ? [piece] : every(isInOrder ? [fillers[(at - 1) / 2]] : fillers),
      );
      return product(choices, (head, tail) => head + tail);
    });
  }

  /** Returns the lines that `" ".join(words)` or `words.join(" ")` makes, with one value for each word. */
  function commandLines(operands: Expr[]): string[] {
    const [words, ...others] = operands.filter((operand) => operand.kind !== "text" || operand.text !== " ");
    if (!words || others.length > 0 || operands.length !== 2) return [];
    return listsOf(words, valuesOf, process.trace).map((list) =>
      list.map((word) => valuesOf(word)[0] ?? UNKNOWN_SEGMENT).join(" "),
    );
  }

  function replaced(values: string[], [olds = [], news = []]: string[][]): string[] {
    const [old] = olds;
    return old ? values.flatMap((value) => orUnknownName(news).map((next) => value.replaceAll(old, next))) : values;
  }

  function valuesOf(expr: Expr): string[] {
    switch (expr.kind) {
      case "text":
        return [expr.text];
      case "concat":
        return memoized(expr, () => product(expr.items.map(valuesOf), (head, tail) => head + tail));
      case "path":
        return memoized(expr, () => paths(expr.items));
      case "list":
      case "either":
      case "spread":
      case "change":
        return memoized(expr, () => every(expr.items));
      case "record":
        return [...every([...expr.fields.values()]), ...[...expr.fields.keys()].filter((key) => /^\.|\//.test(key))];
      case "name": {
        const bindings = bindingsOf(expr) ?? [];
        return memoized(bindings, () => ofName(bindings));
      }
      case "member":
        return memoized(expr, () => ofMember(expr));
      case "index":
        return memoized(expr, () => ofIndex(expr));
      case "call":
        return memoized(expr, () => ofCall(expr));
      case "function":
        return memoized(expr, () => every(expr.scope.returns));
      case "module":
        if (expr.name === "import.meta") return stored("import.meta");
        return memoized(expr, () =>
          /^\.{0,2}\//.test(expr.name) ? stored("exports") : every(exportedAs(expr.name, outline)),
        );
    }
  }

  function keysOf(table: Expr): string[] {
    const keys: string[] = [];
    followAliases(outline, table, (expr) => {
      if (expr.kind === "record") keys.push(...expr.fields.keys());
      if (expr.kind === "call") keys.push(...expr.named.keys());
    });
    return [...keys, ...valuesOf(table), ...every(outline.uses.flatMap((use) => keyAssignedBy(use, table)))];
  }

  return {
    of: (expr) => (expr ? orUnknownName(valuesOf(expr)) : []),
    listsOf: (expr) => listsOf(expr, valuesOf, process.trace),
    keysOf,
  };
}

/** The encoding that a call decodes, if it is one in which commands are commonly hidden. */
function encodingRead(call: Call, dotted: string): "base64" | "hex" | undefined {
  const [, second] = call.args;
  const name = dotted === "Buffer.from" && second?.kind === "text" ? second.text : calledName(call);
  return /^(\w*b64decode|atob|base64)$/.test(name)
    ? "base64"
    : /^(unhexlify|fromhex|hex)$/.test(name)
      ? "hex"
      : undefined;
}

/** The `key` of `table[key] = …`, if that is what `use` is. */
function keyAssignedBy(use: Expr, table: Expr): Expr[] {
  if (use.kind !== "index" || !use.isAssigned || !use.at) return [];
  return use.of.kind === "name" && table.kind === "name" && use.of.name === table.name ? [use.at] : [];
}
