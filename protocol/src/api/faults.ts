import * as z from "zod";
// By name: `z.core` would put all of Zod, with its 60 languages, into every bundle.
import { toDotPath } from "zod/v4/core";
import { plural } from "./words.ts";

/** What is wrong with one field of a request. An array of these is the `details` of the error `invalid_input`. */
export const Fault = z.object({
  field: z.string().describe("Such as settings.variables[2].name"),
  message: z.string(),
});
export type Fault = z.infer<typeof Fault>;

const figure = (number: number | bigint) => number.toLocaleString("en", { maximumFractionDigits: 10 });

function oneOf(values: readonly unknown[]): string {
  const names = values.map(String);
  return names.length < 2 ? `Give ${names[0]}` : `Give ${names.slice(0, -1).join(", ")} or ${names.at(-1)}`;
}

/** The whole range, so that one try is enough to mend it. */
function numberWanted(schema: z.core.$ZodType): string {
  const { type, minimum, exclusiveMinimum, maximum } = z.toJSONSchema(schema);
  const isStated = (limit: unknown): limit is number =>
    typeof limit === "number" && Math.abs(limit) < Number.MAX_SAFE_INTEGER;
  const kind = type === "integer" ? "Give a whole number" : "Give a number";
  const most = isStated(maximum) && figure(maximum);
  if (isStated(exclusiveMinimum)) return `${kind} above ${figure(exclusiveMinimum)}${most ? `, up to ${most}` : ""}`;
  if (isStated(minimum))
    return most ? `${kind} from ${figure(minimum)} to ${most}` : `${kind}, ${figure(minimum)} or more`;
  return most ? `${kind}, ${most} or less` : kind;
}

const KINDS: Record<string, string> = {
  string: "text",
  boolean: "true or false",
  array: "a list",
  object: "a set of named values",
  record: "a set of named values",
};

/** Says what is allowed, wherever a schema has no sentence of its own. */
export const plainWords: z.core.$ZodErrorMap = (issue) => {
  const { schema } = issue;
  if (schema instanceof z.ZodNumber) return numberWanted(schema);
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? "It is missing" : `Give ${KINDS[issue.expected] ?? `a ${issue.expected}`}`;
    case "too_big":
      return `Give at most ${plural(Number(issue.maximum), issue.origin === "string" ? "character" : "item")}`;
    case "too_small":
      if (issue.minimum === 1) return "It cannot be empty";
      return `Give at least ${plural(Number(issue.minimum), issue.origin === "string" ? "character" : "item")}`;
    case "invalid_value":
      return oneOf(issue.values);
    case "invalid_union":
      return Array.isArray(issue.options) ? oneOf(issue.options) : "It has none of the forms that are allowed";
    case "invalid_format":
      return issue.format === "regex" ? "It has characters that are not allowed" : `It is not valid ${issue.format}`;
    case "unrecognized_keys":
      return `${JSON.stringify(issue.keys[0]?.slice(0, 60))} is not one of its keys`;
    case "invalid_key":
      return issue.issues[0]?.message;
    default:
      return "This value is not allowed";
  }
};

const MAX_FAULTS = 5;

export function faultsOf({ issues }: z.ZodError): Fault[] {
  return issues.slice(0, MAX_FAULTS).map(({ path, message }) => ({
    // A map's key is the sender's, and may be what is too long.
    field: toDotPath(path.map((key) => (typeof key === "string" ? key.slice(0, 60) : key))),
    message,
  }));
}

/** One sentence for each. */
export function describeFaults(faults: Fault[], nameOf = (field: string) => field): string {
  return faults.map(({ field, message }) => (field ? `${nameOf(field)}: ${message}.` : `${message}.`)).join(" ");
}
