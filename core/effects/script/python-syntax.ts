// Reads the syntax tree of one Python file into an outline: its assignments, its calls and its imports.
import type { SyntaxNode } from "@lezer/common";
import { parser } from "@lezer/python";
import { UNKNOWN_TEXT } from "../engine/pattern.ts";
import {
  add,
  alsoOuter,
  assignInto,
  type Call,
  cachedParser,
  childrenOf,
  type Expr,
  either,
  inBrackets,
  interpolated,
  isInLoop,
  noteUse,
  type Outline,
  operation,
  type ParsedFile,
  type Scope,
  scopeIn,
  scopeOf,
  splitOn,
  text,
  unescaped,
} from "./ir.ts";

const parse = cachedParser(parser);

/** Valid Python that the grammar stumbles over: a bare `yield`, and `1.` as a number. */
const isForgivable = ({ from, to, parent }: SyntaxNode) =>
  from === to && (parent?.firstChild?.name === "yield" || parent?.firstChild?.name === "Number");

/** Adds a file's code to the outline, with `root` as its top-level scope, and returns its imports. */
export function readPython(source: string, root: Scope, outline: Outline): ParsedFile {
  const reading: ParsedFile = { imports: [] };
  /** Work that has to wait until every variable of the file has been declared. */
  const deferred: (() => void)[] = [];
  const spelling = (...nodes: SyntaxNode[]) => nodes.map(({ from, to }) => source.slice(from, to)).join("");
  const all = (nodes: SyntaxNode[], scope: Scope) => either(nodes.map((node) => read(node, scope)));

  function bind(target: SyntaxNode, value: Expr, scope: Scope): void {
    if (target.name === "MemberExpression") assignInto(outline, read(target, scope), value);
    else if (target.name !== "VariableName") for (const child of childrenOf(target)) bind(child, value, scope);
    else {
      const name = spelling(target);
      const isInClass = target.matchContext(["ClassDefinition", "Body", ""]);
      add(scope.names, name, value);
      if (isInClass) add(outline.fields, name, value);
      if (isInClass || /Comprehension|ArgList/.test(target.parent?.name ?? ""))
        deferred.push(() => alsoOuter(name, scope));
    }
  }

  /** Binds the names that follow `as`, and those that a `case` captures. */
  function bindCaptures(nodes: SyntaxNode[], value: Expr, scope: Scope): void {
    for (const [at, node] of nodes.entries()) {
      if (node.name === "CapturePattern" || nodes[at - 1]?.name === "as") bind(node, value, scope);
      else if (/Pattern|^Match/.test(node.name)) bindCaptures(childrenOf(node), value, scope);
    }
  }

  /** `global` and `nonlocal`: the name and the outer variable become one. */
  function share(name: string, scope: Scope, isGlobal: boolean): void {
    const values: Expr[] = scope.names.get(name) ?? [];
    scope.names.set(name, values);
    deferred.push(() => {
      const outer = (isGlobal ? root : scopeOf(name, scope.parent)) ?? root;
      if (outer === scope) return;
      for (const value of values) add(outer.names, name, value);
      scope.names.set(name, outer.names.get(name) ?? values);
    });
  }

  /** Also binds the targets of any `for … in …` among the nodes, as in a loop or a comprehension. */
  function sequence(nodes: SyntaxNode[], scope: Scope): Expr[] {
    const [head = [], ...loops] = nodes[0]?.name === "for" ? [[], ...splitOn(nodes, "for")] : splitOn(nodes, "for");
    for (const loop of loops) {
      const keyword = loop.findIndex(({ name }) => name === "in");
      const [iterable, ...rest] = loop.slice(keyword + 1);
      const value = iterable ? read(iterable, scope) : either([]);
      for (const target of loop.slice(0, keyword)) bind(target, { kind: "index", of: value, at: undefined }, scope);
      all(rest, scope);
    }
    return splitOn(head, ",").map((item) =>
      /^\*\*?$/.test(item[0]?.name ?? "") && /^(ArrayExpression|ArgList)$/.test(nodes[0]?.parent?.name ?? "")
        ? { kind: "spread", items: [all(item, scope)] }
        : all(item, scope),
    );
  }

  function readImport(nodes: SyntaxNode[], scope: Scope): void {
    const keyword = nodes.findIndex(({ name }) => name === "import");
    const from = spelling(...nodes.slice(1, keyword));
    for (const item of splitOn(
      nodes.slice(keyword + 1).filter(({ name }) => !"()".includes(name)),
      ",",
    )) {
      const [named = [], alias] = splitOn(item, "as");
      const name = spelling(...named);
      const full = keyword === 0 ? name : from.endsWith(".") ? from + name : `${from}.${name}`;
      const [top = ""] = name.split(".");
      reading.imports.push(full);
      add(scope.names, alias ? spelling(...alias) : top, {
        kind: "module",
        name: keyword === 0 && !alias ? top : full,
      });
    }
  }

  function readFunction(node: SyntaxNode, outer: Scope): Expr {
    const scope = scopeIn(outer);
    const parameters = splitOn(inBrackets(node.getChild("ParamList")), ",").flatMap((parameter) => {
      const name = parameter.find(({ name }) => name === "VariableName");
      const [, fallback] = splitOn(parameter, "AssignOp");
      if (name) scope.names.set(spelling(name), fallback ? [all(fallback, outer)] : []);
      return name && !/^(self|cls)$/.test(spelling(name)) ? spelling(name) : [];
    });
    const body = node.lastChild && read(node.lastChild, scope);
    if (body && node.name === "LambdaExpression") scope.returns.push(body);

    const made = { kind: "function", scope, parameters } as const;
    const own = node.name === "FunctionDefinition" ? node.getChild("VariableName") : null;
    const named = own && spelling(own) === "__init__" ? node.parent?.parent?.getChild("VariableName") : own;
    for (const name of new Set([own, named])) if (name) add(outline.functions, spelling(name), made);
    return made;
  }

  function readCall(node: SyntaxNode, scope: Scope): Call {
    const callee = node.firstChild ? read(node.firstChild, scope, true) : either([]);
    const call: Call = { kind: "call", callee, args: [], named: new Map() };
    const given = inBrackets(node.lastChild);
    for (const argument of given.some(({ name }) => name === "for") ? [given] : splitOn(given, ",")) {
      const [key, sign, ...value] = argument;
      if (key && sign?.name === "AssignOp") call.named.set(spelling(key), all(value, scope));
      else call.args.push(either(sequence(argument, scope)));
    }
    outline.calls.push(call);
    outline.places.set(call, { node, source, root });
    return call;
  }

  /** `isInner` is for a name or a member that is only the start of something longer. */
  function read(node: SyntaxNode, scope: Scope, isInner = false): Expr {
    const children = childrenOf(node);
    const [first, second, third] = children;
    const used = (expr: Expr) => (isInner ? expr : noteUse(outline, expr, { node, source, root }));
    if (node.type.isError && !isForgivable(node)) reading.errorAt ??= node.from;

    switch (node.name) {
      case "String":
      case "FormatString": {
        const [opening = "", prefix = "", quote = ""] = /^(\w*)('''|"""|'|")/.exec(spelling(node)) ?? [];
        const [from, to] = [node.from + opening.length, node.to - quote.length];
        if (node.name === "String")
          return text(/r/i.test(prefix) ? source.slice(from, to) : unescaped(source.slice(from, to)));
        return interpolated(source, from, to, node.getChildren("FormatReplacement"), (hole) =>
          all(inBrackets(hole), scope),
        );
      }
      case "Number":
      case "Boolean":
        return text(spelling(node));
      case "ContinuedString":
        return { kind: "concat", items: children.map((child) => read(child, scope)) };
      case "VariableName":
        return used({ kind: "name", name: spelling(node), scope });
      case "MemberExpression": {
        const of = first ? read(first, scope, true) : either([]);
        if (second?.name === ".") return used({ kind: "member", of, name: third ? spelling(third) : "" });
        const at = all(inBrackets(second), scope);
        // Reversing a string is a way to hide it, so the result is unknown.
        if (second && /:.*:\s*-/.test(spelling(second))) return text(UNKNOWN_TEXT);
        const element = used({ kind: "index", of, at });
        if (
          !second?.getChild("Slice") ||
          node.nextSibling?.name === "AssignOp" ||
          node.parent?.name === "DeleteStatement"
        )
          return element;
        const bounds = spelling(second).slice(1, -1).split(":");
        return operation(
          of,
          "slice",
          bounds.map((bound) => text(bound.trim())),
        );
      }
      case "CallExpression":
        return readCall(node, scope);
      case "BinaryExpression": {
        const items = [first, children.at(-1)].map((side) => (side ? read(side, scope) : either([])));
        const operator = second ? spelling(second) : "";
        if (operator === "%") return operation(items[0] ?? either([]), "format", items.slice(1));
        if (operator === "*") return operation(either(items), "repeat", []);
        return operator === "+"
          ? { kind: "concat", items }
          : operator === "/"
            ? { kind: "path", items }
            : either(/^(or|and)$/.test(operator) ? items : []);
      }
      case "ConditionalExpression":
        if (third) read(third, scope);
        return all(
          children.filter((_, at) => at === 0 || at === 4),
          scope,
        );
      case "ArrayExpression":
      case "TupleExpression":
        return { kind: "list", items: sequence(inBrackets(node), scope) };
      case "ForStatement":
        return either(
          sequence(
            children.filter(({ name }) => name !== "async"),
            scope,
          ),
        );
      case "AssignStatement":
      case "NamedExpression":
      case "UpdateStatement": {
        const sides = splitOn(
          children.filter(({ name }) => name !== "TypeDef"),
          node.name === "UpdateStatement" ? "UpdateOp" : "AssignOp",
        );
        const value = sides.length > 1 ? either(sequence(sides.pop() ?? [], scope)) : either([]);
        const whole: Expr =
          node.name === "UpdateStatement" && first ? { kind: "concat", items: [read(first, scope), value] } : value;
        if (isInLoop(node)) outline.looped.add(whole);
        for (const target of sides.flat()) bind(target, whole, scope);
        return value;
      }
      case "WithStatement":
        for (const [at, child] of children.entries()) {
          const target = children[at + 1]?.name === "as" ? children[at + 2] : undefined;
          const value = read(child, scope);
          if (target) bind(target, value, scope);
        }
        return either([]);
      case "ImportStatement":
        readImport(children, scope);
        return either([]);
      case "ScopeStatement":
        for (const name of node.getChildren("VariableName").map((variable) => spelling(variable))) {
          share(name, scope, first?.name === "global");
        }
        return either([]);
      case "DeleteStatement":
        for (const child of children) assignInto(outline, read(child, scope), either([]));
        return either([]);
      case "RaiseStatement":
        outline.thrown.push(all(children, scope));
        return either([]);
      case "TryStatement":
        bindCaptures(children, { kind: "list", items: outline.thrown }, scope);
        return all(children, scope);
      case "MatchStatement":
        bindCaptures(children, all(children.slice(1, -1), scope), scope);
        return all(children.slice(-1), scope);
      case "FunctionDefinition":
      case "LambdaExpression":
        return readFunction(node, scope);
      case "ReturnStatement":
      case "YieldStatement":
      case "YieldExpression":
        scope.returns.push(all(children, scope));
        return either([]);
      default:
        return node.name.includes("Comprehension") ? either(sequence(inBrackets(node), scope)) : all(children, scope);
    }
  }

  // The grammar takes the bracket in `with (a / b).open()` for a list of items. A sign before it moves no position.
  read(parse(source.replace(/\bwith \((?=.*\)\.\w)(?!.* as .* as )/g, "with+(")), root);
  for (const step of deferred) step();
  return reading;
}
