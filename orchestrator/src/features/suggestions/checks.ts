import { MAX_CHECKS, type Suggestion } from "@deskhand/protocol";
import { shellWord } from "@deskhand/protocol/link";
import type { Step } from "./reading/findings.ts";
import type { Folder } from "./reading/tree.ts";

/** A root's `make test`, where nothing else there says how to test. */
function fromMakefile(root: Folder, steps: Step[]): Step[] {
  const isTested = steps.some(({ folder, checks }) => folder === root && checks?.test);
  const hasTarget = /^test *:(?!=)/m.test(root.start("Makefile"));
  return hasTarget && !isTested ? [{ folder: root, file: "Makefile", checks: { test: "make test" } }] : [];
}

/** `roots` are the repositories' own folders. Checks start in the first, and one that runs elsewhere is named for that. */
export function checksOf(found: Step[], roots: Folder[]): Suggestion["checks"] {
  const steps = [...found, ...roots.flatMap((root) => fromMakefile(root, found))];
  const named = new Map<string, Suggestion["checks"][number]>();
  for (const { folder, file, checks = {} } of steps.toSorted(
    (a, b) => a.folder.parents.length - b.folder.parents.length,
  )) {
    const isPrimary = folder.repository === roots[0]?.repository;
    const path = [isPrimary ? "" : folder.repository, folder.path].filter(Boolean).join("/");
    const move = path && `cd ${shellWord(isPrimary ? `./${path}` : `../${path}`)} && `;
    const place = path
      .match(/[A-Za-z\d]+/g)
      ?.join("-")
      .slice(-40)
      .replace(/^-/, "");
    for (const [kind, command] of Object.entries(checks)) {
      const first = place ? `${kind}:${place}` : kind;
      let name = first;
      for (let count = 2; named.has(name); count++) name = `${first}-${count}`;
      named.set(name, { name, command: move + command, from: folder.from(file) });
    }
  }
  return [...named.values()].slice(0, MAX_CHECKS);
}
