import { formatCount } from "@deskhand/protocol";
import {
  type Alias,
  Composer,
  CST,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  visit,
} from "yaml";

/** Reading costs by the token and not by the byte. The fullest project that can be applied has about 10,000 values. */
export const yamlBounds = { lines: 100_000, values: 30_000, tokens: 100_000, depth: 50 } as const;

export interface YamlFault {
  line: number;
  /** The library's own, or `TOO_LARGE`. */
  code: string;
  message: string;
}

export interface ParsedYaml {
  documents: Document.Parsed[];
  lineAt(offset: number): number;
  /** What each alias stands for. */
  targets: Map<Alias, Node | undefined>;
}

type Fail = (offset: number, code: string, message: string) => never;

const VALUE = /scalar$|^alias$|^flow-(map|seq)-start$|^seq-item-ind$/;
const tooMany = (most: number, what: string) => `It has more than ${formatCount(most)} ${what}.`;

/** Reads a person's YAML in a time that is in proportion to its bounds. Every scalar stays text. The first fault ends it. */
export function parseYaml(text: string, refusal: (fault: YamlFault) => Error): ParsedYaml {
  const lines = new LineCounter();
  const lineAt = (offset: number) => lines.linePos(offset).line;
  const fail: Fail = (offset, code, message) => {
    throw refusal({ line: lineAt(offset), code, message });
  };
  lines.addNewLine(0);
  if (text.split("\n", yamlBounds.lines + 1).length > yamlBounds.lines) {
    fail(0, "TOO_LARGE", tooMany(yamlBounds.lines, "lines"));
  }
  // The library compares each key of a map with every other, and walks the whole file for each alias.
  const composer = new Composer({ schema: "failsafe", uniqueKeys: false, logLevel: "error" });
  const documents = withoutStacks(() => [...composer.compose(tokensOf(text, new Parser(lines.addNewLine), fail))]);
  const [fault] = documents.flatMap(({ errors }) => errors);
  if (fault) fail(fault.pos[0], fault.code, fault.message);
  const targets = new Map(documents.flatMap((document) => [...walk(document, fail)]));
  return { documents, lineAt, targets };
}

/** The composer makes an `Error` of each faulty token, and recording where it was made is most of the cost. */
function withoutStacks<T>(work: () => T): T {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

function* tokensOf(text: string, parser: Parser, fail: Fail): Generator<CST.Token> {
  let [tokens, values] = [0, 0];
  for (const source of new Lexer().lex(text)) {
    const type = CST.tokenType(source) ?? "";
    const { offset } = parser;
    if (VALUE.test(type) && ++values > yamlBounds.values) {
      fail(offset, "TOO_LARGE", tooMany(yamlBounds.values, "keys and values"));
    }
    // A token of this type is not in the text. It only announces the next.
    if (type !== "scalar" && ++tokens > yamlBounds.tokens)
      fail(offset, "TOO_LARGE", tooMany(yamlBounds.tokens, "words, marks and comments"));
    if (parser.stack.length > yamlBounds.depth) fail(offset, "TOO_LARGE", tooMany(yamlBounds.depth, "levels"));
    // One text can have a million bad escapes, and the composer would make an error of each.
    if (type === "double-quoted-scalar" && source.includes("\\")) {
      CST.resolveAsScalar({ type, offset, indent: 0, source }, true, (at, code, message) => {
        if (code === "BAD_DQ_ESCAPE") fail(at, code, message);
      });
    }
    yield* parser.next(source);
  }
  yield* parser.end();
}

/** Refuses a repeated key, and finds each alias's anchor. */
function walk(document: Document.Parsed, fail: Fail): ParsedYaml["targets"] {
  const anchors = new Map<string, Node>();
  const targets: ParsedYaml["targets"] = new Map();
  visit(document, (_, node) => {
    if (isAlias(node)) targets.set(node, anchors.get(node.source));
    else if (isNode(node) && node.anchor) anchors.set(node.anchor, node);
    const keys = new Set<unknown>();
    for (const { key } of isMap(node) ? node.items : []) {
      if (!isScalar(key)) continue;
      if (keys.has(key.value)) fail(key.range?.[0] ?? 0, "DUPLICATE_KEY", "Map keys must be unique");
      keys.add(key.value);
    }
  });
  return targets;
}
