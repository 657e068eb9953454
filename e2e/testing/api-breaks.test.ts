import { may, type Route, route, type Socket } from "@deskhand/protocol";
import { expect, test } from "vitest";
import * as z from "zod";
import { describeApi } from "../../orchestrator/src/api/http/openapi.ts";
import { type ApiDocument, apiBreaks } from "./api-breaks.ts";

const ROUTE = route({
  method: "POST",
  path: "/carts",
  summary: "",
  access: may("work", "self"),
  response: z.object({}),
});
const text = z.string();
const one = (a: z.ZodType) => z.object({ a });
const cat = z.object({ kind: z.literal("cat"), lives: z.int() });
const dog = z.object({ kind: z.literal("dog"), name: text });
const pets = (...kinds: [z.ZodObject, ...z.ZodObject[]]) => z.discriminatedUnion("kind", kinds);

const documentOf = (changes: Partial<Route>, sockets: Socket[] = []): ApiDocument =>
  JSON.parse(JSON.stringify(describeApi([{ ...ROUTE, ...changes }], sockets, "1")));
const breaks = (before: Partial<Route>, after: Partial<Route>) =>
  apiBreaks(documentOf(before), documentOf(after)).map((line) => line.replace("POST /api/v1/carts: ", ""));

test.each<[string, Partial<Route>, Partial<Route>]>([
  ["POST /api/v1/carts is gone", {}, { path: "/baskets" }],
  ["POST /api/v1/carts is gone", {}, { method: "PUT" }],
  ["access went from viewer to owner", { access: may("watch", "task") }, {}],
  ["access went from metrics to viewer", { access: may("metrics", "installation") }, { access: may("watch", "task") }],
  ["parameters.a is gone", { query: one(text.optional()) }, {}],
  ["parameters.a is now required", {}, { query: one(text) }],
  ["parameters.a now has the maximum 5", { query: one(z.int().max(9)) }, { query: one(z.int().max(5)) }],
  ["body is now required", {}, { body: one(text) }],
  ["body is gone", { body: one(text) }, {}],
  ["body is no longer application/octet-stream", { upload: true }, { body: one(text) }],
  ["reply is no longer text/plain", { response: "text/plain" }, {}],
])("a route breaks when %s", (said, before, after) => {
  expect(breaks(before, after)).toEqual([said]);
});

test.each<[string, z.ZodType, z.ZodType]>([
  ["body.a is gone", one(text.optional()), z.object({})],
  ["body.a is now required", z.object({}), one(text)],
  ["body.a is now required", one(text.optional()), one(text)],
  ["body.a has another default", one(text.default("x")), one(text.default("y"))],
  ["body now refuses unknown fields", z.object({}), z.strictObject({})],
  ['body no longer takes "b"', z.enum(["a", "b"]), z.enum(["a"])],
  ["body no longer takes string", text, z.enum(["a", "b"])],
  ["body no longer takes null", text.nullable(), text],
  ["body no longer takes number", z.number(), z.int()],
  ["body no longer takes anything", z.unknown(), text],
  ['body no longer takes {kind: "dog"}', pets(cat, dog), pets(cat)],
  ["body now has the minLength 1", text, text.min(1)],
  ["body now has the maxLength 3", text.max(9).nullable(), text.max(3).nullable()],
  ["body now has the pattern ^a", text, text.regex(/^a/)],
  ["body now has the maxItems 3", z.array(text), z.array(text).max(3)],
  ["body[].a no longer takes string", z.array(one(text)), z.array(one(z.int()))],
  ["body.* no longer takes null", z.record(text, text.nullable()), z.record(text, text)],
  ["body's key now has the maxLength 3", z.record(text, text), z.record(text.max(3), text)],
  ["body changed its multipleOf, which this check cannot judge", z.int(), z.int().multipleOf(2)],
])("a request breaks when %s", (said, before, after) => {
  const isNowRequired = before.safeParse({}).success && !after.safeParse({}).success;
  expect(breaks({ body: before }, { body: after })).toEqual([said, ...(isNowRequired ? ["body is now required"] : [])]);
});

test.each<[string, z.ZodType, z.ZodType]>([
  ["reply.a is gone", one(text), z.object({})],
  ["reply.a is gone", one(text.optional()), z.object({})],
  ["reply.a is now optional", one(text), one(text.optional())],
  ["reply.a may now be null", one(text), one(text.nullable())],
  ["reply.a may now be boolean", one(text), one(z.boolean())],
  ["reply may now be number", z.int(), z.number()],
  ["reply may now be anything", text, z.unknown()],
  ["reply may now be string", z.enum(["a", "b"]), text],
  ['reply is never "b" now', z.enum(["a", "b"]), z.enum(["a", "c"])],
  ['reply is never {kind: "dog"} now', pets(cat, dog), pets(cat)],
  ["reply.name is gone", pets(cat, dog), pets(dog.omit({ name: true }), cat)],
  ["reply.a is gone", one(text), z.union([one(text), z.object({})])],
  ["reply is no longer a date-time", z.iso.datetime(), text],
  ["reply[].a is gone", z.array(one(text)).nullable(), z.array(z.object({})).nullable()],
  ["reply.* may now be null", z.record(text, text), z.record(text, text.nullable())],
])("a reply breaks when %s", (said, before, after) => {
  expect(breaks({ response: before }, { response: after })).toEqual([said]);
});

test("a dropped socket, and a changed error reply, are breaks", () => {
  const after = documentOf({});
  after.components.responses.Failure = { content: { "application/json": { schema: { type: "string" } } } };
  expect(apiBreaks(documentOf({}, [{ path: "/events", access: may("read", "self") }]), after)).toEqual([
    "The socket /api/v1/events is gone",
    "Failure may now be string",
  ]);
});

test.each<[string, Partial<Route>, Partial<Route>]>([
  ["wider access", {}, { access: may("watch", "task") }],
  ["an optional input", { body: z.object({}) }, { body: one(text.default("x")), query: one(text.optional()) }],
  ["an input made optional", { body: one(text) }, { body: one(text.nullish()) }],
  ["a wider limit", { body: z.int().max(3) }, { body: z.number().max(9) }],
  ["any text in place of a choice", { body: z.enum(["a", "b"]) }, { body: text }],
  ["a new field in a reply", {}, { response: one(text) }],
  ["a reply that is always there", { response: one(text.nullish()) }, { response: one(text) }],
  ["a new value in a reply", { response: z.enum(["a", "b"]) }, { response: z.enum(["c", "b", "a"]) }],
  [
    "a new member of a union",
    { body: pets(cat), response: pets(cat) },
    { body: pets(dog, cat), response: pets(dog, cat) },
  ],
  ["a new description", { response: text }, { response: text.describe("A name"), summary: "Make a cart" }],
])("%s is no break", (_, before, after) => {
  expect(breaks(before, after)).toEqual([]);
});
