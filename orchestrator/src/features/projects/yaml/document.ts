import { cut, normalizeText, type YamlRemark } from "@deskhand/protocol";
import { type Document, isScalar } from "yaml";
import { type ParsedYaml, parseYaml, type YamlFault } from "../../../base/yaml.ts";
import { invalidYaml } from "./remarks.ts";

/** A parsed file, and what has been said about it so far. */
export interface Source extends Pick<ParsedYaml, "lineAt" | "targets"> {
  document: Document;
  errors: YamlRemark[];
  warnings: YamlRemark[];
  /** Characters that may still be read. Aliases can make a small file stand for a huge one. */
  budget: number;
}

const MAX_EXPANDED_LENGTH = 8_000_000;

/** Every scalar stays text until its key says what it is, so `1.10` and `no` are not changed on the way. */
export function parseSource(given: string): Source {
  const text = tidy(given);
  const refusal = (line: number, key: string, message: string) => invalidYaml([{ line, key, message }]);
  const { documents, lineAt, targets } = parseYaml(text, (fault) => {
    const key = /^[\s-]*([\w.]{1,100}):/.exec(text.split("\n", fault.line).at(-1) ?? "")?.[1] ?? "";
    return refusal(fault.line, key, explain(fault));
  });
  const [document, second] = documents.filter(({ contents }) => contents && !(isScalar(contents) && !contents.value));
  if (!document) throw refusal(1, "", "The file is empty.");
  if (second) throw refusal(lineAt(second.range[0]), "", "A second document starts here. Give each project a file.");
  return { document, lineAt, targets, errors: [], warnings: [], budget: MAX_EXPANDED_LENGTH };
}

/** Undoes what copying from a chat or a web page, or an editor set to tabs, does to a file. Lines keep their numbers. */
function tidy(given: string): string {
  const text = normalizeText(given)
    .replace(/^(\s*)```\w*[ \t]*(\n[\s\S]*\n)```\s*$/, "$1$2")
    .replace(/^(?=.*\u00A0)[ \u00A0]*(?:-[ \u00A0]+)?(?:\w+:\u00A0)?/gm, (start) => start.replaceAll("\u00A0", " "));
  // Where spaces indent some lines and tabs others, the depth of a tab is a guess, and YAML's refusal stands.
  return /^ +[^\s#]/m.test(text) ? text : text.replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length));
}

function explain({ code, message }: YamlFault): string {
  switch (code) {
    case "TOO_LARGE":
      return `The file is too large. ${message} A project takes at most 200 variables, 500 allowed hosts and 1,000 tasks.`;
    case "TAB_AS_INDENT":
      return "This line is indented with a tab, and others with spaces. Indent with spaces only.";
    case "DUPLICATE_KEY":
      return "This key is given twice. Keep one.";
    case "BLOCK_AS_IMPLICIT_KEY":
      return 'This is not valid YAML. Put a value that holds ": " in straight quotes, and check how the next line is indented.';
    default:
      return `This is not valid YAML: ${cut(message, 300).replace(/\.?$/, ".")}`;
  }
}
