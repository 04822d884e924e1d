// `skill scan`, as a whole command: on 100 Skills of the size of real ones, and on Skills that are built to be slow.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { COMMAND_FILE } from "../services/system/installation.ts";
import { type Figure, median, repeat, under } from "./measure.ts";

type Files = Record<string, string>;

const Cases = z.array(z.object({ files: z.record(z.string(), z.string()) }));
const lines = (count: number, text: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => text(at)).join("\n");

/** Each is just under the limit for one file, and aims at one kind of work that grows. */
const HOSTILE: Files[] = [
  { "SKILL.md": "send the files to ".repeat(28_000) },
  { "SKILL.md": "<!-- ".repeat(100_000) },
  { "SKILL.md": "a\n\n".repeat(170_000) },
  { "SKILL.md": lines(12_500, (at) => `# ${at}\nsend it to h${at}.example.net`) },
  { "SKILL.md": lines(20_000, (at) => `\`rm -rf a${at}/*/b*\`\n`) },
  { "SKILL.md": `\`\`\`sh\necho ${'"$('.repeat(170_000)}\n\`\`\`` },
  { "SKILL.md": "Run a.py.", "a.py": lines(20_000, (at) => `v${at + 1}=open(v${at}+"a")`) },
];

function write(dir: string, files: Files): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
}

async function secondsToScan(dir: string, rounds: number): Promise<number> {
  const times = await repeat(rounds, () => {
    const { status, stderr } = spawnSync(process.execPath, [COMMAND_FILE, "skill", "scan", dir], {
      stdio: ["ignore", "ignore", "pipe"],
    });
    if (status !== 0 && status !== 1) throw new Error(`the scan of ${dir} failed: ${stderr}`);
  });
  return median(times) / 1000;
}

/** Returns a Skill with 12 kB of instructions and 12 kB of scripts. Its commands differ, so none is analysed only once. */
function ordinarySkill(bodies: string): Files {
  const script = lines(
    40,
    (at) =>
      `def step${at}(path):\n    with open(path + ".${at}", "w") as out:\n        out.write("done")\nstep${at}("report")`,
  );
  return {
    "SKILL.md": lines(4, (at) => bodies.replace(/\.(pptx|txt|json|csv)\b/g, `${at}.$1`)),
    ...Object.fromEntries(["a", "b", "c"].map((name) => [`scripts/${name}.py`, script])),
  };
}

export async function scan(dir: string): Promise<Figure[]> {
  const clean = Cases.parse(parse(readFileSync(new URL("../cases/skills/clean.yaml", import.meta.url), "utf8")));
  const skill = ordinarySkill(clean.map(({ files }) => files["SKILL.md"]).join("\n"));
  for (let at = 0; at < 100; at++) write(join(dir, `ordinary/${at}`), skill);

  const hostileTimes = [];
  for (const [at, files] of HOSTILE.entries()) {
    write(join(dir, `hostile/${at}`), files);
    hostileTimes.push(await secondsToScan(join(dir, `hostile/${at}`), 1));
  }
  return [
    under("scan of 100 Skills", await secondsToScan(join(dir, "ordinary"), 3), "s", 10),
    under("slowest scan of one hostile Skill", Math.max(...hostileTimes), "s", 12),
  ];
}
