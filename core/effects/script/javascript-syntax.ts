// Reads the syntax tree of one JavaScript file into an outline: its assignments, its calls and its imports.
import type { SyntaxNode } from "@lezer/common";
import { parser } from "@lezer/javascript";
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
  type ParsedFile,
  type Scope,
  scopeIn,
  scopeOf,
  splitOn,
  text,
  unescaped,
} from "./ir.ts";

const PARSERS = {
  plain: cachedParser(parser.configure({ dialect: "ts" })),
  jsx: cachedParser(parser.configure({ dialect: "ts jsx" })),
};
const FUNCTIONS = ["FunctionDeclaration", "FunctionExpression", "ArrowFunction", "MethodDeclaration"];

const moduleNamed = (name: string): Expr => ({
  kind: "module",
  name: name.replace(/^node:/, "").replace(/^fs(\/promises|-extra)$/, "fs"),
});

/** Whether a declaration is in a block, a loop or a `catch`, and so does not cover the whole of its function. */
function isInInnerBlock({ parent }: SyntaxNode): boolean {
  if (!parent || FUNCTIONS.includes(parent.name)) return false;
  if (parent.name === "Block") return !FUNCTIONS.includes(parent.parent?.name ?? "");
  return /^(ForStatement|CatchClause|SwitchBody)$/.test(parent.name) || isInInnerBlock(parent);
}

/** Adds a file's code to the outline, with `root` as its top-level scope, and returns its imports. */
export function readJavaScript(source: string, root: Scope, outline: Outline, path = ""): ParsedFile {
  const reading: ParsedFile = { imports: [] };
  /** Work that has to wait until every variable of the file has been declared. */
  const deferred: (() => void)[] = [];
  const spelling = (node: SyntaxNode | null | undefined) => (node ? source.slice(node.from, node.to) : "");
  const unquoted = (node: SyntaxNode | null) => unescaped(spelling(node).slice(1, -1));
  const all = (nodes: SyntaxNode[], scope: Scope) => either(nodes.map((node) => read(node, scope)));
  const item = (nodes: SyntaxNode[], scope: Scope): Expr =>
    nodes[0]?.name === "Spread" ? { kind: "spread", items: [all(nodes, scope)] } : all(nodes, scope);

  function load(specifier: string): Expr {
    reading.imports.push(specifier);
    return moduleNamed(specifier);
  }

  function bind(target: SyntaxNode, value: Expr, scope: Scope, declares = true): void {
    const name = spelling(target);
    if (value.kind === "function" && target.name.startsWith("Variable")) add(outline.functions, name, value);
    if (target.name === "VariableDefinition" && declares) {
      add(scope.names, name, value);
      if (isInInnerBlock(target)) deferred.push(() => alsoOuter(name, scope));
    } else if (target.name.startsWith("Variable"))
      deferred.push(() => add((scopeOf(name, scope) ?? root).names, name, value));
    else if (target.name === "MemberExpression") assignInto(outline, read(target, scope), value);
    else if (target.name === "ObjectPattern") {
      for (const property of target.getChildren("PatternProperty")) {
        const [pattern = [], fallback = []] = splitOn(childrenOf(property), "Equals");
        const field: Expr =
          pattern[0]?.name === "Spread" ? value : { kind: "member", of: value, name: spelling(pattern[0]) };
        for (const inner of pattern.slice(-1))
          bind(inner, either([field, ...fallback.map((node) => read(node, scope))]), scope, declares);
      }
    } else if (target.name === "ArrayPattern")
      for (const item of splitOn(inBrackets(target), ",")) {
        const [pattern = [], fallback = []] = splitOn(item, "Equals");
        const element = either([{ kind: "index", of: value, at: undefined }, all(fallback, scope)]);
        for (const inner of pattern.slice(-1)) bind(inner, element, scope, declares);
      }
    else read(target, scope);
  }

  /** `a = 1, {b} = c, d`, as in a declaration or a list of parameters. Returns each target's spelling. */
  function declare(nodes: SyntaxNode[], scope: Scope): string[] {
    return splitOn(nodes, ",").map((declaration) => {
      const [targets = [], value = []] = splitOn(declaration, "Equals");
      const target = targets.find(({ name }) => /Definition$|Pattern$/.test(name));
      // An alias is followed to where it is called, so assigning a function to an alias does not count as a use.
      const given = either(value.map((node) => read(node, scope, true)));
      // A pattern among parameters takes apart a parameter that has no name of its own.
      const isAnonymous = target?.name !== "VariableDefinition" && target?.parent?.name === "ParamList";
      if (isAnonymous) scope.names.set(spelling(target), [given]);
      if (target) bind(target, isAnonymous ? { kind: "name", name: spelling(target), scope } : given, scope);
      return spelling(target);
    });
  }

  function readImport(node: SyntaxNode, scope: Scope): void {
    if (node.getChild("type")) return;
    const module = load(unquoted(node.getChild("String")));
    for (const whole of node.getChildren("VariableDefinition")) bind(whole, module, scope);
    for (const item of splitOn(inBrackets(node.getChild("ImportGroup")), ",")) {
      for (const local of item.slice(-1)) bind(local, { kind: "member", of: module, name: spelling(item[0]) }, scope);
    }
  }

  function readFunction(node: SyntaxNode, outer: Scope): Expr {
    const scope = scopeIn(outer);
    const made = {
      kind: "function",
      scope,
      parameters: declare(inBrackets(node.getChild("ParamList")), scope),
    } as const;
    const body = node.lastChild && read(node.lastChild, scope);
    if (body && node.lastChild?.name !== "Block") scope.returns.push(body);
    const own = spelling(node.getChild("VariableDefinition") ?? node.getChild("PropertyDefinition"));
    if (own)
      add(
        outline.functions,
        own === "constructor" ? spelling(node.parent?.parent?.getChild("VariableDefinition")) : own,
        made,
      );
    return made;
  }

  function readCall(node: SyntaxNode, scope: Scope): Expr {
    const target = childrenOf(node).find(({ name }) => name !== "new");
    const given = inBrackets(node.name === "DynamicImport" ? node : node.getChild("ArgList")).filter(
      ({ name }) => name !== "import",
    );
    const isLoad = node.name === "DynamicImport" || spelling(target) === "require";
    if (isLoad && given.length === 1 && given[0]?.name === "String") return load(unquoted(given[0]));

    const callee: Expr =
      isLoad || !target ? { kind: "name", name: "require", scope: scopeIn() } : read(target, scope, true);
    const call: Call = {
      kind: "call",
      callee,
      args: splitOn(given, ",").map((argument) => item(argument, scope)),
      named: new Map(),
    };
    for (const argument of call.args) if (argument.kind === "record") call.named = argument.fields;
    outline.calls.push(call);
    outline.places.set(call, { node, source, root });
    return call;
  }

  /** `isInner` is for a name or a member that is only the start of something longer. */
  function read(node: SyntaxNode, scope: Scope, isInner = false): Expr {
    const children = childrenOf(node);
    const [first, second, third] = children;
    const used = (expr: Expr) => (isInner ? expr : noteUse(outline, expr, { node, source, root }));
    // Inside `with`, any name may be a member of its object.
    if (node.type.isError || node.name === "WithStatement") reading.errorAt ??= node.from;
    if (FUNCTIONS.includes(node.name)) return readFunction(node, scope);

    switch (node.name) {
      case "String":
        return text(unquoted(node));
      case "Number":
      case "BooleanLiteral":
        return text(spelling(node));
      case "TemplateString":
        return interpolated(source, node.from + 1, node.to - 1, node.getChildren("Interpolation"), (hole) =>
          all(childrenOf(hole), scope),
        );
      case "VariableName":
        return used({ kind: "name", name: spelling(node), scope });
      case "ImportMeta":
        return { kind: "module", name: "import.meta" };
      case "MemberExpression": {
        const of = first ? read(first, scope, true) : either([]);
        const field = node.getChild("PropertyName") ?? node.getChild("PrivatePropertyName");
        return used(
          field
            ? { kind: "member", of, name: spelling(field) }
            : { kind: "index", of, at: all(children.slice(2), scope) },
        );
      }
      case "CallExpression":
      case "NewExpression":
      case "DynamicImport":
        return readCall(node, scope);
      case "BinaryExpression": {
        const items = [first, children.at(-1)].map((side) => (side ? read(side, scope) : either([])));
        return spelling(second) === "+" ? { kind: "concat", items } : either(second?.name === "LogicOp" ? items : []);
      }
      case "ConditionalExpression":
        if (first) read(first, scope);
        return all(children.slice(1), scope);
      case "ArrayExpression":
        return { kind: "list", items: splitOn(inBrackets(node), ",").map((nodes) => item(nodes, scope)) };
      case "ObjectExpression": {
        const fields = node.getChildren("Property").map((property): [string, Expr] => {
          const key = spelling(property.firstChild).replace(/^["']|["']$/g, "");
          if (property.getChild("ParamList")) return [key, readFunction(property, scope)];
          const value = property.firstChild?.nextSibling
            ? all(childrenOf(property), scope)
            : used({ kind: "name", name: key, scope });
          if (value.kind === "function") add(outline.functions, key, value);
          // Spreads and computed keys must not take each other's place.
          return [/^(\.\.\.|\[)$/.test(key) ? `#${property.from}` : key, value];
        });
        return { kind: "record", fields: new Map(fields) };
      }
      case "VariableDeclaration":
        declare(children, scope);
        return either([]);
      case "AssignmentExpression": {
        const value = third ? read(third, scope) : either([]);
        const whole: Expr =
          first && spelling(second) === "+=" ? { kind: "concat", items: [read(first, scope), value] } : value;
        if (isInLoop(node)) outline.looped.add(whole);
        if (first) bind(first, whole, scope, false);
        return value;
      }
      case "ForOfSpec":
      case "ForInSpec": {
        const [targets = [], iterable = []] = splitOn(inBrackets(node), node.name === "ForOfSpec" ? "of" : "in");
        for (const target of targets.slice(-1))
          bind(target, { kind: "index", of: all(iterable, scope), at: undefined }, scope, targets.length > 1);
        return either([]);
      }
      case "ThrowStatement":
        outline.thrown.push(all(children, scope));
        return either([]);
      case "CatchClause":
        for (const target of inBrackets(node).slice(1, -1).slice(0, 1))
          bind(target, { kind: "list", items: outline.thrown }, scope);
        return all(children.slice(-1), scope);
      case "PropertyDeclaration": {
        const name = spelling(node.getChild("PropertyDefinition") ?? node.getChild("PrivatePropertyDefinition"));
        add(outline.fields, name, all(children, scope));
        return either([]);
      }
      case "ImportDeclaration":
        readImport(node, scope);
        return either([]);
      case "ExportDeclaration":
        if (node.getChild("from")) return load(unquoted(node.getChild("String")));
        add(outline.fields, "exports", all(children, scope));
        return either([]);
      case "YieldExpression":
      case "ReturnStatement":
        scope.returns.push(all(children, scope));
        return either([]);
      case "AwaitExpression":
      case "ParenthesizedExpression":
        return either(
          inBrackets(node)
            .filter(({ name }) => name !== "await")
            .map((child) => read(child, scope, isInner)),
        );
      default:
        return all(children, scope);
    }
  }

  read(PARSERS[path.endsWith("x") ? "jsx" : "plain"](source.replace(/^#!/, "//")), root);
  for (const step of deferred) step();
  return reading;
}
