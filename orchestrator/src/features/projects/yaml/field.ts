import { describeFaults, faultsOf, type YamlRemark } from "@deskhand/protocol";
import { isAlias, isMap, isNode, isScalar, isSeq, type Node, Scalar, type YAMLMap } from "yaml";
import type * as z from "zod";
import { textFault } from "../editing/checks.ts";
import type { Source } from "./document.ts";
import { invalidYaml } from "./remarks.ts";

export type Place = Omit<YamlRemark, "message">;

const BOOLEANS = { true: /^(true|yes|on|y|1)$/i, false: /^(false|no|off|n|0)$/i };
const MAX_SHOWN_KEY = 500;
const CURLY_QUOTED = /^(?:[“„]([^“”]*)[”“]|‘([^‘]*)’)$/;
const squashed = (key: string) => key.toLowerCase().replace(/[^a-z]|s$/g, "");

/** One value in the file. Each reader returns what it finds, or notes an error and returns `undefined`. */
export class Field {
  private readonly node: Node | undefined;

  constructor(
    private readonly source: Source,
    node: unknown,
    readonly place: Place,
  ) {
    this.node = isAlias(node) ? source.targets.get(node) : isNode(node) ? node : undefined;
    if (isAlias(node) && !this.node) this.error(`*${node.source} names no anchor. If it is text, put it in quotes.`);
    source.budget -= 100 + (isScalar(this.node) ? String(this.node.value).length : 0);
    if (source.budget < 0)
      throw invalidYaml([{ ...place, message: "With its aliases written out, the file is too large." }]);
  }

  error(message: string): undefined {
    this.source.errors.push({ ...this.place, message });
  }

  warn(message: string): void {
    this.source.warnings.push({ ...this.place, message });
  }

  /** The key has no value. */
  get blank(): boolean {
    return !this.node || /^(|~|null|Null|NULL)$/.test(this.plain ?? "-");
  }

  get isText(): boolean {
    return isScalar(this.node);
  }

  private get plain(): string | undefined {
    return isScalar(this.node) && this.node.type === Scalar.PLAIN ? String(this.node.value ?? "") : undefined;
  }

  text(): string | undefined {
    if (this.blank) return "";
    if (!isScalar(this.node))
      return this.error('Expected text. If it starts with [ or { or holds ": ", put it in quotes.');
    const text = String(this.node.value);
    const fault = textFault(text);
    if (fault) return this.error(fault);
    if (this.plain === undefined) return text;
    if (/^\d/.test(this.node.comment ?? ""))
      this.warn('The text ends before "#", which starts a comment. To keep it all, put it in quotes.');
    // A word processor curls the quotes that were meant for YAML.
    const [, double, single] = CURLY_QUOTED.exec(text) ?? [];
    return double ?? single ?? text;
  }

  /** A name, an address or another short value, without the space around it. */
  word(): string | undefined {
    return this.text()?.replace(/^[\s\u200B]+|(?<![\s\u200B])[\s\u200B]+$/g, "");
  }

  number(): number | undefined {
    const word = this.word();
    if (word === undefined) return undefined;
    if (/^[+-]?(\d+(_\d{3})*(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(word)) return Number(word.replaceAll("_", ""));
    return this.error(`Expected a plain number, such as 2 or 0.5, but found ${quoted(word)}.`);
  }

  boolean(): boolean | undefined {
    const word = this.word();
    if (word === undefined) return undefined;
    if (BOOLEANS.true.test(word)) return true;
    if (word === "" || BOOLEANS.false.test(word)) return false;
    return this.error(`Expected true or false, but found ${quoted(word)}.`);
  }

  /** Holds a value that was read from this field to the API's own limits. */
  check<T>(schema: z.ZodType<T>, value: unknown): T | undefined {
    if (value === undefined) return undefined;
    const parsed = schema.safeParse(value);
    return parsed.success ? parsed.data : this.error(describeFaults(faultsOf(parsed.error).slice(0, 1)));
  }

  items(): Field[] {
    if (this.blank) return [];
    if (!isSeq(this.node)) return this.error('Expected a list, with "- " before each item.') ?? [];
    return this.node.items.map((item, index) => this.child(item, item, `${this.place.key}[${index}]`));
  }

  entries(): Map<string, Field> {
    const found = new Map<string, Field>();
    if (isMap(this.node)) this.gather(this.node, found, new Set());
    else if (!this.blank) this.error('Expected "key: value" lines, with a space after each colon.');
    return found;
  }

  /** The keys that are known here. Every other one is warned about. */
  keys<Key extends string>(...known: Key[]): Partial<Record<Key, Field>> {
    const found: Partial<Record<Key, Field>> = {};
    for (const [name, field] of this.entries()) {
      const key = known.find((each) => each === name);
      const plain = squashed(name);
      const meant = known.find((each) => squashed(each) === plain);
      if (key) found[key] = field;
      else if (meant) field.warn(`Deskhand does not know this key, and ignores it. Did you mean "${meant}"?`);
      else field.warn(`Deskhand does not know this key, and ignores it. Here it uses: ${known.join(", ")}.`);
    }
    return found;
  }

  /** A map's own keys come before those that it takes in with `<<`. */
  private gather(map: YAMLMap, found: Map<string, Field>, seen: Set<YAMLMap>): void {
    if (seen.has(map)) return;
    seen.add(map);
    const merges: Field[] = [];
    for (const { key, value } of map.items) {
      const name = this.child(key, key, this.place.key).name();
      const field = this.child(value, key, [this.place.key, name.slice(0, MAX_SHOWN_KEY)].filter(Boolean).join("."));
      if (name === "<<") merges.push(...(isSeq(field.node) ? field.items() : [field]));
      else if (!found.has(name)) found.set(name, field);
    }
    for (const merge of merges) {
      if (isMap(merge.node)) this.gather(merge.node, found, seen);
      else merge.error("<< takes the alias of a map.");
    }
  }

  private name(): string {
    return (this.blank ? this.plain : this.word()) ?? "";
  }

  private child(node: unknown, at: unknown, key: string): Field {
    const line = isNode(at) && at.range ? this.source.lineAt(at.range[0]) : this.place.line;
    return new Field(this.source, node, { line, key });
  }
}

export function quoted(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
