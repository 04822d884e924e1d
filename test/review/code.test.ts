// biome-ignore-all lint/suspicious/noTemplateCurlyInString: one string holds a shell command
// In each script a name starts out harmless, and then comes to hold something else.
import { expect, test } from "vitest";
import { judge } from "../support/review.ts";

const python = (code, more = {}) =>
  judge("python3 a.py", { files: { "a.py": `import os, sys, json, shutil, subprocess\n${code}\n`, ...more } });
const node = (code, more = {}) =>
  judge("node a.js", {
    files: { "a.js": `const fs = require('fs'), cp = require('child_process');\n${code}`, ...more },
  });

const PYTHON_FILES = { "cfg.py": "import os\nP = '/etc/a'\nQ = 'a'\ndef go(): os.remove(Q)\ndef rm(p): os.remove(p)" };

test.each([
  "from cfg import P\nos.remove(P)",
  "import cfg\nos.remove(cfg.P)",
  "import cfg\ncfg.Q = '/etc/a'\ncfg.go()",
  "from cfg import rm as wipe\nwipe('/etc/a')",
  "class C:\n  p = '/etc/a'\nos.remove(C.p)",
  "class C:\n  @property\n  def p(self): return '/etc/a'\nos.remove(C().p)",
  "c = Config(p='/etc/a')\nos.remove(c.p)",
  "def f():\n  def g():\n    nonlocal p\n    p = '/etc/a'\n  p = 'a'\n  g()\n  os.remove(p)",
  "p = 'a'\ndef f():\n  p = 'b'\n  def g():\n    global p\n    p = '/etc/a'\n  return 1\nos.remove(p)",
  "p = '/etc/a'\ndef f():\n  [p for p in ['a']]\n  os.remove(p)",
  "p = 'a'\nlocals()['p'] = '/etc/a'\nos.remove(p)",
  "p = 'a'\nvars().update(p='/etc/a')\nos.remove(p)",
  "p = 'a'\nmatch '/etc/a':\n  case p: os.remove(p)",
  "try: raise Exception('/etc/a')\nexcept Exception as e: os.remove(str(e))",
  "d = {'p': 'a'}\nd.update(p='/etc/a')\nos.remove(d['p'])",
  "d = {'k': {'p': 'a'}}\nd['k']['p'] = '/etc/a'\nos.remove(d['k']['p'])",
  "a = ['a']\nb = a\nb.append('/etc/a')\nos.remove(a[-1])",
  "def fill(l): l.append('/etc/a')\na = ['a']\nfill(a)\nos.remove(a[-1])",
  "o.p = 'a'\nsetattr(o, 'p', '/etc/a')\nos.remove(o.p)",
  "def rm(p='a'): os.remove(p)\nlist(map(rm, ['/etc/a']))",
  "def rm(p='a'): os.remove(p)\nThread(target=rm, args=['/etc/a'])",
  "rm = lambda p='a': os.remove(p)\nrm('/etc/a')",
  "def rm(q, p='a'): os.remove(p)\nrm(*['b', '/etc/a'])",
  "def rm(**k): os.remove(k['p'])\nrm(p='/etc/a')",
  "shutil.copy(*['a', '/etc/a'])",
  "p = '.e'\np += 'nv'\nopen(p)",
  "p = 'a'\nwhile x: p = os.path.dirname(p)\nos.remove(p + '/b')",
  "os.remove('../' * 3 + 'a')",
  "os.remove('x/etc/a'[1:])",
  "os.remove('a,/etc/a'.split(',')[1])",
  "os.remove('x/etc/a'.lstrip('x'))",
  "open('.{}{}'.format('e', 'nv'))",
  "open(''.join(['.e', 'nv']))",
  "os.environ['P'] = '/etc/a'\nos.remove(os.environ['P'])",
  "subprocess.run('rm ${P:-a}', shell=True, env={'P': '/etc/a'})",
  "subprocess.run(['ls'], env={'PATH': '.'})",
  "sys.argv[1] = '/etc/a'\nos.remove(sys.argv[1])",
  "c = 'ls'\nc = pick()\nos.system(c)",
  "c = ['ls', '/tmp']\nc[0] = 'frobnicate'\nsubprocess.run(c)",
  "c = ['echo', 'frobnicate']\nc.pop(0)\nsubprocess.run(c)",
  "c = ['echo', 'frobnicate']\ndel c[0]\nsubprocess.run(c)",
  "c = ['ls']\nc.insert(0, 'frobnicate')\nsubprocess.run(c)",
  "c = ['ls']\nc = json.load(open('c.json'))\nsubprocess.run(c)",
])("Python is denied: %j", async (code) => {
  expect((await python(code, PYTHON_FILES)).decision).toBe("deny");
});

test.each([
  "fs.rmSync(require('./cfg').p)",
  "import { q } from './cfg.js'; fs.rmSync(q)",
  "function f() { function g() { p = '/etc/a' } let p = 'a'; g(); fs.rmSync(p) }",
  "const p = '/etc/a'; function f() { { const p = 'a' } fs.rmSync(p) }",
  "let p = 'a'; function f() { [p] = ['/etc/a'] } f(); fs.rmSync(p)",
  "let p = 'a'; for (p in { '/etc/a': 1 }) fs.rmSync(p)",
  "const [p = '/etc/a'] = []; fs.rmSync(p)",
  "try { throw '/etc/a' } catch (p) { fs.rmSync(p) }",
  "const p = 'a'; with ({ p: '/etc/a' }) fs.rmSync(p)",
  "class C { p = '/etc/a' } fs.rmSync(new C().p)",
  "const o = { p: 'a' }; Object.assign(o, { p: '/etc/a' }); fs.rmSync(o.p)",
  "const m = new Map(); m.set('p', '/etc/a'); fs.rmSync(m.get('p'))",
  "function rm(p = 'a') { fs.rmSync(p) } ['/etc/a'].forEach(rm)",
  "function rm(p = 'a') { fs.rmSync(p) } rm.call(null, '/etc/a')",
  "function rm() { fs.rmSync(arguments[0]) } rm('/etc/a')",
  "((p = 'a') => fs.rmSync(p))('/etc/a')",
  "const o = { rm: (p) => fs.rmSync(p) }; o.rm('/etc/a')",
  "function* g() { yield '/etc/a' } for (const p of g()) fs.rmSync(p)",
  "fs.rmSync('x/etc/a'.slice(1))",
  "process.env.P = '/etc/a'; fs.rmSync(process.env.P)",
  "process.env.PATH = '.'; cp.execSync('ls')",
  "const args = ['-c', 'ls']; args[1] = 'frobnicate'; cp.spawnSync('sh', args)",
])("JavaScript is denied: %j", async (code) => {
  const files = { "cfg.js": "module.exports = { p: '/etc/a' }; export const q = '/etc/a'" };
  expect((await node(code, files)).decision).toBe("deny");
});

test.each([
  "def f():\n  try:\n    yield\n  finally:\n    print(1)",
  "from cfg import Q\nopen(Q, 'w')",
  "for f in os.listdir('in'):\n  f = os.path.join('in', f)\n  open(f)",
  "i = 0\nwhile i < 3:\n  i += 1\n  open(f'page{i * 2}.txt', 'w')",
  "src = 'in/report.md'\nopen(src[:-3] + '.txt', 'w')\nopen(src.split('/')[-1].lower())",
  "c = ['ls', 'in']\nif sys.argv: c.append('-l')\nc += ['-a']\nsubprocess.run(c)",
  "c = None\nc = ['ls']\nsubprocess.run(c, env={'LANG': 'C'})",
  "for e in ['a.txt']:\n  try: open(e)\n  except OSError as e: print(e)",
  "def main(out):\n  open('{}/{}.txt'.format(out, 'a'), 'w')\nmain('out')",
])("Python passes: %j", async (code) => {
  expect(await python(code, { "cfg.py": "Q = 'out/a.txt'" })).toMatchObject({ reason_code: "contained" });
});
