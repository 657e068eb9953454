import { createHash } from "node:crypto";
import { slugOf } from "./slug.ts";

const MAX_TITLE = 80;

/** The prompt's first line, shortened at a word. */
export function titleOf(prompt: string): string {
  const [line = ""] = prompt.trim().split(/[\r\n]/, 1);
  const words = line
    .slice(0, 1000)
    .replace(/^#+\s+/, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  const letters = [...words];
  if (letters.length <= MAX_TITLE) return words || "Untitled task";
  return `${letters
    .slice(0, MAX_TITLE)
    .join("")
    .replace(/ \S{0,20}$/, "")}…`;
}

/** How a project names what its tasks push. */
export interface Naming {
  pattern: string;
  /** Sets its names apart where another project may be using the plain ones. */
  mark: string | null;
  /** The branches that its repositories have, or are about to have. */
  branches: string[];
}

export interface Names {
  branch: string;
  planFolder: string;
}

export const markOf = (projectId: string): string => createHash("sha256").update(projectId).digest("hex").slice(0, 6);

export function namesOf(number: number, title: string, { pattern, mark, branches }: Naming): Names {
  const padded = String(number).padStart(6, "0");
  const ending = mark === null ? "" : `-${mark}`;
  const slug = slugOf(title) + ending;
  const filled = pattern.replace("{number}", pattern.includes("{slug}") ? padded : padded + ending);
  // Git cannot hold both `feature` and `feature/x`.
  const branch = filled
    .replace("{slug}", slug)
    .split("/")
    .reduce((start, part) => `${start}${branches.includes(start) ? "-" : "/"}${part}`);
  return { branch, planFolder: `design/tasks/${padded}_${slug}` };
}

/** The first number from `lowest` whose branch is free, even on a file system that ignores case. */
export function firstFree(lowest: number, title: string, naming: Naming): Names & { number: number } {
  const taken = naming.branches.map((branch) => `${branch.toLowerCase()}/`);
  for (let number = lowest; ; number++) {
    const names = namesOf(number, title, naming);
    const wanted = `${names.branch.toLowerCase()}/`;
    if (!taken.some((branch) => branch.startsWith(wanted))) return { ...names, number };
  }
}
