// Finds what a later OpenAPI document takes away from a client of an earlier one. What it adds is no break, and that
// includes a new value of a reply's enum and a new member of its tagged union.
import { isDeepStrictEqual } from "node:util";

interface Schema {
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  propertyNames?: Schema;
  items?: Schema;
  [keyword: string]: unknown;
}

interface Body {
  $ref?: string;
  required?: boolean;
  content?: Record<string, { schema?: Schema }>;
}

interface Operation {
  "x-access": string;
  parameters?: { name: string; in: string; required: boolean; schema: Schema }[];
  requestBody?: Body;
  responses?: Record<string, Body>;
}

export interface ApiDocument {
  paths: Record<string, Record<string, Operation>>;
  "x-sockets": Record<string, Operation>;
  components: { responses: Record<string, Body> };
}

type Side = "request" | "reply";

/** The access rules that still admit everyone whom each rule admitted. */
const AS_OPEN: Record<string, string[]> = {
  root: ["owner", "metrics", "viewer", "public"],
  owner: ["metrics", "viewer", "public"],
  metrics: ["public"],
  viewer: ["public"],
};
const FLOORS = ["minimum", "exclusiveMinimum", "minLength", "minItems"];
const CEILINGS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
const FORMS = ["pattern", "format"];
const STRUCTURE = ["type", "const", "properties", "required", "additionalProperties", "propertyNames", "items"];
/** Any other keyword has to stay as it was, so that nothing passes only because it was not understood. */
const UNDERSTOOD = [...FLOORS, ...CEILINGS, ...FORMS, ...STRUCTURE, "default", "description", "$schema"];

/** One line for each break. */
export function apiBreaks(before: ApiDocument, after: ApiDocument): string[] {
  const now = operationsOf(after);
  const breaks = Object.entries(operationsOf(before)).flatMap(([name, was]) =>
    now[name] ? [...operationBreaks(was, now[name])].map((text) => `${name}: ${text}`) : [`${name} is gone`],
  );
  const shared = Object.entries(before.components.responses).flatMap(([name, was]) =>
    bodyBreaks("reply", name, was, after.components.responses[name]),
  );
  return [...new Set([...breaks, ...shared])];
}

function operationsOf({ paths, "x-sockets": sockets }: ApiDocument): Record<string, Operation> {
  return Object.fromEntries([
    ...Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => [`${method.toUpperCase()} ${path}`, operation]),
    ),
    ...Object.entries(sockets).map(([path, socket]) => [`The socket ${path}`, socket]),
  ]);
}

function* operationBreaks(was: Operation, now: Operation): Generator<string> {
  const [rule, newRule] = [was["x-access"], now["x-access"]];
  if (rule !== newRule && !AS_OPEN[rule]?.includes(newRule)) yield `access went from ${rule} to ${newRule}`;
  yield* schemaBreaks("request", "parameters", parametersOf(was), parametersOf(now));
  if (was.requestBody) yield* bodyBreaks("request", "body", was.requestBody, now.requestBody);
  if (now.requestBody?.required && !was.requestBody?.required) yield "body is now required";
  for (const [status, reply] of Object.entries(was.responses ?? {})) {
    yield* bodyBreaks("reply", status === "200" ? "reply" : `${status} reply`, reply, now.responses?.[status]);
  }
}

function parametersOf({ parameters = [] }: Operation): Schema {
  return {
    type: "object",
    properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
    required: parameters.filter(({ required }) => required).map(({ name }) => name),
  };
}

function bodyBreaks(side: Side, at: string, was: Body, now: Body | undefined): string[] {
  if (!now) return [`${at} is gone`];
  if (was.$ref !== now.$ref) return [`${at} is no longer ${was.$ref ?? "described in place"}`];
  return Object.entries(was.content ?? {}).flatMap(([type, { schema = {} }]) => {
    const content = now.content?.[type];
    return content ? schemaBreaks(side, at, schema, content.schema ?? {}) : [`${at} is no longer ${type}`];
  });
}

/** Every shape that was sent must still be taken, and every shape that is returned must fit what was promised. */
function schemaBreaks(side: Side, at: string, was: Schema, now: Schema): string[] {
  const [olds, news] = [shapesOf(was), shapesOf(now)];
  if (side === "request") {
    const changed = "default" in was && !isDeepStrictEqual(was.default, now.default);
    const refused = olds.flatMap((old) => {
      const tries = news.filter((next) => covers(next, old)).map((next) => [...shapeBreaks(side, at, old, next)]);
      return fewest(tries) ?? [`${at} no longer takes ${nameOf(old)}`];
    });
    return changed ? [`${at} has another default`, ...refused] : refused;
  }
  const surprises = news.flatMap((next) => {
    const tries = olds.filter((old) => covers(old, next)).map((old) => [...shapeBreaks(side, at, old, next)]);
    const isAddition = tagOf(next) && olds.some((old) => old.type === next.type && tagOf(old));
    return fewest(tries) ?? (isAddition ? [] : [`${at} may now be ${nameOf(next)}`]);
  });
  if (surprises.length > 0) return surprises;
  const gone = olds.filter((old) => old.type !== "null" && !news.some((next) => covers(old, next)));
  return gone.map((old) => `${at} is never ${nameOf(old)} now`);
}

const fewest = (tries: string[][]): string[] | undefined => tries.sort((a, b) => a.length - b.length)[0];

/** A schema's alternatives, each of one type, or of one value. */
function shapesOf({ anyOf, oneOf, enum: values, ...schema }: Schema): Schema[] {
  const alternatives = anyOf ?? oneOf ?? values?.map((value) => ({ const: value }));
  if (alternatives) return alternatives.flatMap((alternative) => shapesOf({ ...schema, ...alternative }));
  return Array.isArray(schema.type) ? schema.type.map((type) => ({ ...schema, type })) : [schema];
}

/** What tells a shape from others of its type: its one value, or the first field that has only one. */
function tagOf(shape: Schema): string | undefined {
  if ("const" in shape) return JSON.stringify(shape.const);
  const [name, field] = Object.entries(shape.properties ?? {}).find(([, field]) => "const" in field) ?? [];
  return field && `{${name}: ${JSON.stringify(field.const)}}`;
}

const nameOf = (shape: Schema) => tagOf(shape) ?? shape.type ?? "anything";

/** Whether the wide shape is of the narrow one's kind, so that the two are worth comparing. */
function covers(wide: Schema, narrow: Schema): boolean {
  const isOfType = !wide.type || wide.type === narrow.type || (wide.type === "number" && narrow.type === "integer");
  if (!isOfType || ("const" in wide && wide.const !== narrow.const)) return false;
  return Object.entries(wide.properties ?? {}).every(([name, field]) => {
    const other = narrow.properties?.[name];
    return !("const" in field && other && "const" in other) || field.const === other.const;
  });
}

function* shapeBreaks(side: Side, at: string, was: Schema, now: Schema): Generator<string> {
  for (const keyword of Object.keys({ ...was, ...now })) {
    if (UNDERSTOOD.includes(keyword) || isDeepStrictEqual(was[keyword], now[keyword])) continue;
    yield `${at} changed its ${keyword}, which this check cannot judge`;
  }
  if (side === "request") yield* tighterLimits(at, was, now);
  else if (was.format && was.format !== now.format) yield `${at} is no longer a ${was.format}`;
  if (!was.type || !now.type) return;
  if (was.items || now.items) yield* schemaBreaks(side, `${at}[]`, was.items ?? {}, now.items ?? {});
  if (was.type === "object") yield* fieldBreaks(side, at, was, now);
}

function* tighterLimits(at: string, was: Schema, now: Schema): Generator<string> {
  const tighter = [
    ...FLOORS.filter((limit) => Number(now[limit] ?? -Infinity) > Number(was[limit] ?? -Infinity)),
    ...CEILINGS.filter((limit) => Number(now[limit] ?? Infinity) < Number(was[limit] ?? Infinity)),
    ...FORMS.filter((form) => form in now && now[form] !== was[form]),
  ];
  for (const limit of tighter) yield `${at} now has the ${limit} ${now[limit]}`;
}

function* fieldBreaks(side: Side, at: string, was: Schema, now: Schema): Generator<string> {
  for (const [name, field] of Object.entries(was.properties ?? {})) {
    const next = now.properties?.[name];
    if (!next) yield `${at}.${name} is gone`;
    else yield* schemaBreaks(side, `${at}.${name}`, field, next);
    const isLoosened = side === "reply" && was.required?.includes(name) && !now.required?.includes(name);
    if (next && isLoosened) yield `${at}.${name} is now optional`;
  }
  const [others = true, newOthers = true] = [was.additionalProperties, now.additionalProperties];
  if (typeof others === "object" || (others && typeof newOthers === "object")) {
    if (newOthers)
      yield* schemaBreaks(side, `${at}.*`, others === true ? {} : others, newOthers === true ? {} : newOthers);
    else yield `${at}.* is gone`;
  } else if (side === "request" && others && !newOthers) yield `${at} now refuses unknown fields`;
  if (side === "reply") return;
  for (const name of now.required ?? []) if (!was.required?.includes(name)) yield `${at}.${name} is now required`;
  if (now.propertyNames) {
    yield* schemaBreaks(side, `${at}'s key`, was.propertyNames ?? { type: "string" }, now.propertyNames);
  }
}
