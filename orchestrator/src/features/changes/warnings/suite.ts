import { linesOf } from "./edit.ts";
import { languageOf } from "./languages.ts";

export interface Test {
  path: string;
  name: string;
  /** Its lines that say something, by which it is known under another name. */
  body: string[];
}

/** A line that keeps tests from running. */
export interface Mark {
  path: string;
  line: number;
  only: boolean;
  conditional: boolean;
  /** The same wherever its test is moved to. */
  key: string;
}

export interface Suite {
  tests: Test[];
  marks: Mark[];
}

const ANNOTATES_WITHIN = 10;
/** A line that only opens a test or a group of them. */
const OPENS = /(?:[{:(]| do)$|^(?:@Test|#\[test\]|def \w+)$/;
const CONDITION = /^(?:\} ?)?(?:if|unless|else|elif|except|catch)\b/;
const CONDITIONAL =
  /^if\b|skipif|skipunless|runif|cfg_attr|assume|abled(?:if|on|for)|^\w+ (?:.* )?(?:if|unless) |^test\.skip\([^"'`)]/i;
const COMMENT = /^(?:\/\/(?!go:)|#(?!\[))/;
/** What hides whole lines: a block comment or a long string that starts a line, or ends an assignment. */
const BLOCKS: [start: RegExp, end: string][] = [
  [/^\/\*(?!.*\*\/)/, "*/"],
  [/^(?:\w+ = )?r?"""(?!.*""")/, '"""'],
  [/^=begin/, "=end"],
];

/** Each line without its indentation. A comment is an empty one. */
function codeOf(text: string): string[] {
  let until: string | undefined;
  let inString = false;
  return linesOf(text).map((whole) => {
    const line = whole.trimStart();
    if (until !== undefined) {
      if (line.includes(until)) until = undefined;
      return "";
    }
    // The quotes that close a string which began in the middle of a line open nothing.
    const closes = inString;
    if (line.split('"""').length % 2 === 0) inString = !inString;
    until = closes ? undefined : BLOCKS.find(([start]) => start.test(line))?.[1];
    if (until !== undefined) inString = false;
    return until !== undefined || COMMENT.test(line) ? "" : line;
  });
}

const captured = (match: RegExpExecArray | null | undefined) => match?.slice(1).find((group) => group !== undefined);

/** The tests in a file, as far as its lines tell. Nothing is run. */
export function readSuite(path: string, text: string | null): Suite {
  const suite: Suite = { tests: [], marks: [] };
  const language = languageOf(path);
  if (!language || text === null) return suite;
  const lines = codeOf(text);
  for (const [index, line] of lines.entries()) {
    const start = language.test.exec(line);
    if (start) suite.tests.push({ path, name: captured(start) ?? "", body: [] });
    const test = suite.tests.at(-1);
    if (test) {
      test.name ||= captured(language.name?.exec(lines[index - 1]?.endsWith("(") ? `(${line}` : line)) ?? "";
      const declares = (start !== null || line.includes(test.name)) && OPENS.test(line);
      if (/\w/.test(line) && !declares) test.body.push(start ? line.replace(test.name, "") : line);
    }

    const only = language.only?.test(line) ?? false;
    if (!only && !language.skip.test(line)) continue;
    const annotated = () => lines.slice(index, index + ANNOTATES_WITHIN).find((next) => /^[^@#]/.test(next));
    const owner = /^[@#]/.test(line) ? annotated() : OPENS.test(line) ? "" : test?.name;
    const conditional = CONDITIONAL.test(line) || CONDITION.test(lines[index - 1] ?? "");
    suite.marks.push({ path, line: index + 1, only, conditional, key: `${line}\n${owner}` });
  }
  return suite;
}
