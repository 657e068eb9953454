import { anyOf } from "./edit.ts";

/** How a language's common frameworks write tests. Patterns are tried on one line, without its indentation. */
export interface Language {
  files: RegExp;
  /** The line that starts a test. Its first group that matched is the test's name. */
  test: RegExp;
  /** Where that line has no name, the next line that matches this has it. A bracket left open above it is put first. */
  name?: RegExp;
  skip: RegExp;
  /** Leaves out every other test. */
  only?: RegExp;
}

const QUOTED = /(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|`([^`]*)`)/.source;
const JS_CALL = /(?:Deno\.)?(?:[xf]?it|x?test|x?specify)/.source;
const JS_MODIFIER = /\.(?:only|skip|fixme|concurrent|serial|sequential|fails|failing|(?:skipIf|runIf)\([^)]*\))/.source;
const JS_BLOCK = /^(?:await )?(?:it|test|describe|context|suite|specify)(?:\.\w+){0,2}/.source;

const LANGUAGES: Language[] = [
  {
    files:
      /(?:[._-](?:test|spec|cy)|(?:^|\/)(?:(?:__tests__|tests?|specs?|e2e)\/.*|tests?|test[_-][^/]*))\.[cm]?[jt]sx?$/,
    test: new RegExp(
      `^(?:await )?${JS_CALL}(?:${JS_MODIFIER})*(?:\\.(?:each|for)\\b|\\(\\s*${QUOTED}|\\(([\\w.]+),|\\($)`,
    ),
    name: new RegExp(`(?:^|[)\`])\\(${QUOTED},`),
    skip: anyOf([
      new RegExp(`${JS_BLOCK}\\.(?:skip|skipIf|runIf|fixme|fails|failing)\\b`),
      new RegExp(`${JS_BLOCK}\\(.*, \\{[^}]*\\b(?:skip|todo): (?!false)`),
      /^x(?:it|test|describe|context|specify)[(.]/,
      /^(?:if ?\(.*\) )?(?:return )?(?:this|t|ctx|context)\.skip\(/,
    ]),
    only: anyOf([
      new RegExp(`${JS_BLOCK}\\.only\\b`),
      /^f(?:it|describe)\(["'`]/,
      new RegExp(`${JS_BLOCK}\\(.*, \\{ ?only: true`),
    ]),
  },
  {
    files: /(?:^|\/)(?:test[^/]*|[^/]*_tests?|tests?\/.*)\.py$/,
    test: /^(?:async )?def (test\w*)\(/,
    skip: anyOf([
      /^(?:@|pytestmark\b.*)(?:pytest\.)?mark\.(?:skip|skipif|xfail)\b/,
      /^@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b/,
      /^(?:pytest\.(?:skip|xfail)|self\.skipTest|raise (?:unittest\.)?SkipTest)\b/,
      /^__test__ = False/,
    ]),
  },
  {
    files: /_test\.go$/,
    test: new RegExp(`^func (?:\\([^)]*\\) )?((?:Test(?!Main\\b)|Fuzz|Example)\\w*)\\(|^[FPX]?It\\(${QUOTED}`),
    skip: /(?:^|\{ )(?:t|tb|f|s|suite|\w+\.T\(\))\.Skip(?:f|Now)?\(|^[PX](?:It|Describe|Context)\(|^\/\/go:build ignore/,
    only: /^F(?:It|Describe|Context)\(/,
  },
  {
    files: /\.rs$/,
    test: /^#\[(?:(?:\w+::)?test|rstest)\b/,
    name: /\bfn (\w+)/,
    skip: /^(?:#\[test\] ?)?#\[(?:ignore\b|cfg_attr\(.*, ?ignore\b)/,
  },
  {
    files: /\.(?:java|kt)$/,
    test: /^@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b|^public void (test\w+)\(\)/,
    name: /\b(?:void|fun) (?:(\w+)|`([^`]+)`) ?\(/,
    skip: /^(?:@Test )?@(?:[\w.]+\.)?(?:Ignore\b|Disabled|Enabled(?:If|On|For))|^@Test\(.*enabled ?= ?false|^(?:Assum\w+\.)?assume(?:True|False)\(/,
  },
  {
    files: /(?:_(?:spec|test)|(?:^|\/)test_[^/]*)\.rb$/,
    test: new RegExp(`^def (test_\\w+)|^[xf]?(?:it|specify|scenario|test)[ (]${QUOTED}`),
    skip: /^x(?:it|specify|scenario|describe|context)\b|^(?:skip|pending|omit)(?:$|\(| ["']| if | unless )|^(?:it|describe|context|RSpec\.describe)\b.*, (?::skip\b|skip: (?!false))/,
    only: /^f(?:it|describe|context)[ (]["'A-Z]|^(?:it|describe|context|RSpec\.describe)\b.*, (?::focus\b|focus: true)/,
  },
];

export const languageOf = (path: string): Language | undefined => LANGUAGES.find(({ files }) => files.test(path));
