import { posix } from "node:path";
import { expect, test } from "vitest";
import { anchorsIn, FILES, linksIn, MARKDOWN_FILES, read } from "./markdown.ts";

const INDEX = "docs/README.md";

/** Paths that tests use for the files of an imaginary project. */
const MADE_UP_PATHS = ["docs/agents.md", "docs/SKILL.md"];

/** Each link of a page that stays in the repository, with the path and the anchor that it leads to. */
function localLinksIn(page, markdown = read(page)) {
  return linksIn(markdown)
    .filter((link) => !/^([a-z][a-z\d+.-]*:|\/\/)/i.test(link))
    .map((link) => {
      const [path, anchor] = link.split("#").map(decodeURIComponent);
      return { link, anchor, path: path === "" ? page : posix.join(posix.dirname(page), path).replace(/\/$/, "") };
    });
}

/** Goes by git's list, so that an ignored file or a name in the wrong case does not pass. */
function resolves({ path, anchor }) {
  if (anchor !== undefined) return MARKDOWN_FILES.includes(path) && anchorsIn(read(path)).includes(anchor);
  return path === "." || FILES.some((file) => file === path || file.startsWith(`${path}/`));
}

const brokenLinksIn = (page, markdown?) =>
  localLinksIn(page, markdown)
    .filter((target) => !resolves(target))
    .map(({ link }) => link);

test.each(MARKDOWN_FILES)("every link and anchor in %s resolves", (page) => {
  expect(brokenLinksIn(page)).toEqual([]);
});

test("the index links to every page of the manual", () => {
  const linked = localLinksIn(INDEX).map(({ path }) => path);
  const pages = MARKDOWN_FILES.filter((path) => path.startsWith("docs/") && path !== INDEX);
  expect(pages).toContain("docs/concepts/glossary.md");
  expect(pages.filter((page) => !linked.includes(page))).toEqual([]);
});

test("every page that source, deployment files and tests name exists", () => {
  const mentions = FILES.flatMap((file) =>
    [...read(file).matchAll(/(?<![\w-]|\w\/)(docs\/[\w/-]+\.md)(?:#([\w-]+))?/g)].map(([text, path, anchor]) => ({
      where: `${file}: ${text}`,
      path,
      anchor,
    })),
  );
  const broken = mentions.filter((mention) => !MADE_UP_PATHS.includes(mention.path) && !resolves(mention));
  expect(mentions.some(({ where }) => where.startsWith("deploy/"))).toBe(true);
  expect(broken.map(({ where }) => where)).toEqual([]);
});

test("a missing file and a missing anchor are found, and code is not taken for a link", () => {
  const markdown = [
    "[fine](glossary.md#deny-rule), [a folder](../../policies/lock/), [outside](https://example.com/gone.md)",
    "[`gone`](gone.md), ![gone](gone.png), [gone](glossary.md#gone), [gone](#gone), [case](Glossary.md)",
    "`[code](span.md)`",
    "  ```text",
    "  [code](fence.md)",
    "  ```",
    "[label]: reference.md",
  ].join("\n");
  expect(brokenLinksIn("docs/concepts/skills.md", markdown)).toEqual([
    "gone.md",
    "gone.png",
    "glossary.md#gone",
    "#gone",
    "Glossary.md",
    "reference.md",
  ]);
});

test("headings get the anchors that GitHub gives them", () => {
  const markdown = "# 1. A Skill's `run_at` [key](x.md)\n```sh\n# a comment\n```\n## Limits\n### Limits\n";
  expect(anchorsIn(markdown)).toEqual(["1-a-skills-run_at-key", "limits", "limits-1"]);
});
