import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { root } from "./run.js";

const exists = (path: string) => existsSync(join(root, path));
const read = (path: string) => readFileSync(join(root, path), "utf8");
const git = (...args: string[]) =>
  execFileSync("git", args, { cwd: root, encoding: "utf8" })
    .split("\0")
    .filter((path) => path && exists(path));
const matches = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, found = ""]) => found);
const proseOf = (page: string) => read(page).replace(/^ *```[\s\S]*?^ *```/gm, "");

const pages = git("ls-files", "-z", "--cached", "--others", "--exclude-standard", "docs/*.md", "*README.md");

/** The anchors that a forge gives a page's headings. A repeated heading gets a number. */
function anchorsOf(page: string): string[] {
  const slugs = matches(proseOf(page), /^#+ (.+)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

function leadsSomewhere(link: string, from: string): boolean {
  const [file, anchor] = link.split("#");
  const target = file ? join(dirname(from), file) : from;
  return exists(target) && (!anchor || anchorsOf(target).includes(anchor));
}

test("every relative link in the docs leads to a file, and to a heading if it names one", () => {
  expect(pages).toContain("README.md");
  const broken = pages.flatMap((page) =>
    matches(proseOf(page).replace(/`[^`\n]*`/g, ""), /\]\((?![a-z]+:)([^)\s]+)\)/g)
      .filter((link) => !leadsSomewhere(link, page))
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("every page that the code, the chart or a message names exists", () => {
  const naming = git("grep", "-zIl", "--untracked", "docs/.*\\.md");
  const broken = naming.flatMap((file) =>
    matches(read(file), /(?<![\w/-])(docs\/[a-z-]+\.md(?:#[\w-]+)?)/g)
      .filter((link) => !leadsSomewhere(link, "README.md"))
      .map((link) => `${file}: ${link}`),
  );
  expect(broken).toEqual([]);
});
