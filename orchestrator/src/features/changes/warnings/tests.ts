import { type Edit, type Finding, groupBy, onLines, some, without } from "./edit.ts";
import { withoutSecrets } from "./secrets.ts";
import { readSuite, type Suite, type Test } from "./suite.ts";

export interface Suites {
  edit: Edit;
  before: Suite;
  after: Suite;
}

const MAX_NAME = 80;
/** How many of a file's new tests a lost one is compared with by name. */
const MAX_COMPARED = 50;

export const suitesOf = (edit: Edit): Suites => ({
  edit,
  before: readSuite(edit.oldPath, edit.before),
  after: readSuite(edit.path, edit.after),
});

/** Tests that the edits delete, keep from running, or take assertions from. One that is moved, renamed or folded into another is neither. */
export const weakenedTests = (all: Suites[]): Finding[] => [...deleted(all), ...skipped(all), ...thinned(all)];

const nameOf = ({ name }: Test) => name;

function deleted(all: Suites[]): Finding[] {
  const files = all.map((file) => ({
    ...file,
    lost: without(file.before.tests, file.after.tests, nameOf),
    gained: without(file.after.tests, file.before.tests, nameOf),
  }));
  const [lost, gained] = [files.flatMap((file) => file.lost), files.flatMap((file) => file.gained)];
  const [unmoved, fresh] = [new Set(without(lost, gained, nameOf)), new Set(without(gained, lost, nameOf))];
  if (unmoved.size === 0) return [];
  const bodies = ({ tests }: Suite) => tests.flatMap(({ body }) => body);
  const written = new Set([
    ...[...fresh].flatMap(({ body }) => body),
    ...all.flatMap(({ before, after }) => without(bodies(after), bodies(before), String)),
  ]);
  const uses = groupBy(
    all.flatMap(({ before }) => bodies(before)),
    String,
  );
  // Lines that it shared with other tests, such as their setting up, do not show that it lives on.
  function livesOn({ body }: Test): boolean {
    const own = body.filter((line) => uses.get(line)?.length === 1);
    if (own.length === 0) return body.length > 0 && body.every((line) => written.has(line));
    return own.filter((line) => written.has(line)).length * 2 > own.length;
  }

  return files.flatMap(({ edit, lost, gained }) => {
    const names = gained
      .filter((test) => fresh.has(test))
      .slice(0, MAX_COMPARED)
      .map(wordsOf);
    const isReworded = (test: Test) => {
      const words = wordsOf(test);
      const at = names.findIndex((other) => areAlike(words, other));
      return at >= 0 && names.splice(at, 1).length > 0;
    };
    const gone = lost.filter((test) => unmoved.has(test) && !isReworded(test) && !livesOn(test));
    if (gone.length === 0) return [];
    const text = `${gone.length === 1 ? "A test was" : `${gone.length} tests were`} deleted: ${some(gone.map(quote))}.`;
    return [{ kind: "test_deleted", path: edit.path, text }];
  });
}

function quote({ name }: Test): string {
  const safe = withoutSecrets(name);
  return `"${safe.length > MAX_NAME ? `${safe.slice(0, MAX_NAME)}…` : safe}"`;
}

function wordsOf({ name }: Test): Set<string> {
  const words = name.replace(/^test/i, "").match(/\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}+|\d+/gu) ?? [];
  return new Set(words.map((word) => word.toLowerCase()));
}

function areAlike(a: Set<string>, b: Set<string>): boolean {
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared >= 2 && shared * 2 >= 0.6 * (a.size + b.size);
}

const ASSERTS = /\b(?:assert|expect\b|refute)|\bt\.(?:Error|Fatal)|\brequire\.[A-Z]|\.should\b/;
const assertionsOf = ({ body }: Test) => body.filter((line) => ASSERTS.test(line));

/** Assertions that are moved to another test, or rewritten one for one, do not count. */
function thinned(all: Suites[]): Finding[] {
  const inAll = (side: "before" | "after") => all.flatMap((file) => file[side].tests.flatMap(assertionsOf));
  const gone = new Set(without(inAll("before"), inAll("after"), String));
  return all.flatMap(({ edit, before, after }) => {
    const [was, now] = [groupBy(before.tests, nameOf), groupBy(after.tests, nameOf)];
    const thinner = [...was].flatMap(([name, tests]) => {
      const [had, has] = [tests.flatMap(assertionsOf), now.get(name)?.flatMap(assertionsOf)];
      if (!has || tests.length !== now.get(name)?.length) return [];
      const lost = without(had, has, String).filter((line) => gone.has(line));
      return lost.length > without(has, had, String).length ? tests.slice(0, 1) : [];
    });
    if (thinner.length === 0) return [];
    return [
      { kind: "test_weakened", path: edit.path, text: `Assertions were taken out of ${some(thinner.map(quote))}.` },
    ];
  });
}

function skipped(all: Suites[]): Finding[] {
  const keyOf = ({ key }: { key: string }) => key;
  const added = all.flatMap(({ edit, before, after }) =>
    // A new file's tests may say what they need in order to run.
    without(after.marks, before.marks, keyOf).filter(({ conditional }) => !conditional || edit.before !== null),
  );
  const removed = all.flatMap(({ before, after }) => without(before.marks, after.marks, keyOf));
  return [...groupBy(without(added, removed, keyOf), ({ path }) => path)].map(([path, marks]) => {
    const linesOf = (only: boolean) => marks.filter((mark) => mark.only === only).map(({ line }) => line);
    const [skips, onlys] = [linesOf(false), linesOf(true)];
    const sentences = [
      skips.length > 0 && `Tests are now skipped, or allowed to fail, ${onLines(skips)}.`,
      onlys.length > 0 && `Tests are singled out ${onLines(onlys)}, so the others do not run.`,
    ];
    return { kind: "test_skipped", path, text: sentences.filter(Boolean).join(" ") };
  });
}
