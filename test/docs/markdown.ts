// Reads the repository's Markdown, just far enough to find its code fences, links and headings.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/files.ts";

/** The paths, from the repository's root, of every file that git tracks or would add. */
export const FILES = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
  cwd: ROOT,
  encoding: "utf8",
})
  .split("\0")
  .filter((path) => path !== "" && existsSync(join(ROOT, path)));

export const MARKDOWN_FILES = FILES.filter((path) => path.endsWith(".md"));

export const read = (path) => readFileSync(join(ROOT, path), "utf8");

/** A fenced block, which is indented if it stands in a list. */
const FENCE = /^(?<indent> *)(?<marks>`{3,}|~{3,})(?<info>.*)\n(?<body>(?:.*\n)*?) *\k<marks> *$/gm;
const CODE_SPAN = /(`+).+?\1/g;
const LINK = /\]\(<?([^\s)>]+)|^ *\[[^\]]+\]: +<?([^\s>]+)|<(?:a|img)\s[^>]*?(?:href|src)="([^"]+)/gm;

/** Each code fence, in order. "```yaml policy" has the language `yaml` and the tag `policy`. */
export function fencesIn(markdown) {
  return [...markdown.matchAll(FENCE)].map(({ groups: { indent, info, body }, index }) => {
    const [language, ...tag] = info.trim().split(/ +/);
    const line = markdown.slice(0, index).split("\n").length;
    return { language, tag: tag.join(" "), line, text: body.replace(new RegExp(`^${indent}`, "gm"), "") };
  });
}

/** The target of each link and image, as it is written. */
export function linksIn(markdown) {
  const prose = markdown.replace(FENCE, "").replace(CODE_SPAN, "code");
  return [...prose.matchAll(LINK)].map(([, inline, reference, html]) => inline ?? reference ?? html);
}

/** The anchor that GitHub gives each heading. A repeated heading gets `-1`, `-2` and so on. */
export function anchorsIn(markdown) {
  const slugs = [...markdown.replace(FENCE, "").matchAll(/^#{1,6} +(.*?) *$/gm)].map(([, heading]) =>
    heading
      .replace(/\]\([^)]*\)/g, "")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, at) => {
    const repeats = slugs.slice(0, at).filter((earlier) => earlier === slug).length;
    return repeats === 0 ? slug : `${slug}-${repeats}`;
  });
}
