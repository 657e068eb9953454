import * as z from "zod";
import * as protocol from "../index.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

const isRoute = (value: unknown): value is protocol.Route =>
  typeof value === "object" && value !== null && "method" in value && "response" in value;

/** Every route that the protocol has, found without a list that could be forgotten. */
export const routes: protocol.Route[] = Object.values(protocol)
  .flatMap((group): unknown[] => (group.constructor === Object ? Object.values(group) : []))
  .filter(isRoute);

const { ClientEvent, ControlRequest, TerminalRequest, ViewerSettings, WatchRequest } = protocol;
export const socketMessages = {
  ClientEvent,
  ControlRequest,
  TerminalRequest,
  ViewerSettings,
  WatchRequest,
};

export const jsonSchemaOf = (schema: z.ZodType): JsonSchema => z.toJSONSchema(schema, { io: "input" });

export const asSchema = (part: unknown): JsonSchema => (typeof part === "object" && part !== null ? { ...part } : {});

/** Each part of a schema with its place, where `[]` stands for a list's item, and `*` and `key` for a map's. */
export function* partsOf(schema: JsonSchema, path: string[] = []): Generator<[JsonSchema, string[]]> {
  const alternatives = schema.anyOf ?? schema.oneOf;
  if (alternatives) {
    for (const each of alternatives) yield* partsOf(each, path);
    return;
  }
  yield [schema, path];
  for (const [name, field] of Object.entries(schema.properties ?? {})) yield* partsOf(asSchema(field), [...path, name]);
  if (schema.type === "array") yield* partsOf(asSchema(schema.items), [...path, "[]"]);
  if (!schema.additionalProperties) return;
  yield* partsOf(asSchema(schema.propertyNames ?? { type: "string" }), [...path, "key"]);
  yield* partsOf(asSchema(schema.additionalProperties), [...path, "*"]);
}

/** The most characters, items or entries that it takes. Null for what has no size, and Infinity for what has no bound. */
export function boundOf(schema: JsonSchema): number | null {
  const types = [schema.type ?? []].flat();
  if (schema.enum || "const" in schema) return null;
  if (types.length === 0) return Infinity;
  // A pattern with no open repeat bounds its text.
  const isFixed = /^\^.*\$$/.test(schema.pattern ?? "") && !/[*+]|,}/.test(schema.pattern ?? "");
  if (types.includes("string")) return schema.maxLength ?? (isFixed ? null : Infinity);
  if (types.includes("array")) return schema.maxItems ?? Infinity;
  if (!schema.additionalProperties) return null;
  return schema.maxProperties ?? asSchema(schema.propertyNames).enum?.length ?? Infinity;
}
