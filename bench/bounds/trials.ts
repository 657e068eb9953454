import { type Route, requestBounds } from "@deskhand/protocol";
import {
  asSchema,
  boundOf,
  type JsonSchema,
  jsonSchemaOf,
  partsOf,
  routes,
} from "../../protocol/src/testing/requests.ts";

export interface Trial {
  route: Route;
  what: string;
  /** `ordinary` is the baseline. What is `past` a bound must be refused. */
  kind: "ordinary" | "within" | "past";
  /** Made when it is sent, since some are large. */
  make(): { query?: unknown; body?: unknown; raw?: string };
}

/** What texts are filled with. Each has made some pattern take quadratic time. */
const FILLS = { letters: "a", spaces: " ", "carriage returns": "\r", slashes: "a/", ideographs: "語" };
const LONG_TEXT = 10_000;
/** A query is bounded by Node's limit on headers. */
const FAR = { query: 15_000, body: 5_000_000, items: 30_000 };

interface Stretch {
  path: string[];
  size: number;
  fill: string;
}

/** The smallest valid value, with one part stretched. Every address is `origin`'s, so that no default one is called. */
function sampleOf(schema: JsonSchema, origin: string, stretch?: Stretch, name = "", index = 0): unknown {
  const [step, ...rest] = stretch?.path ?? [];
  const alternatives = schema.anyOf ?? schema.oneOf;
  if (alternatives) {
    const chosen = alternatives.find((each) =>
      step === undefined ? stretch && boundOf(each) : each.properties?.[step] || each.items,
    );
    return sampleOf(chosen ?? alternatives[0] ?? {}, origin, stretch, name, index);
  }
  const size = stretch && step === undefined ? stretch.size : undefined;
  const inner = (part: unknown, key: string, at = index) =>
    sampleOf(asSchema(part), origin, stretch && step === key ? { ...stretch, path: rest } : undefined, key, at);
  if (schema.enum) return schema.enum[0];
  if ("const" in schema) return schema.const;
  switch ([schema.type].flat()[0]) {
    case "string": {
      if (schema.pattern?.includes("{40}")) return "0".repeat(40);
      const start = /url$/i.test(name) ? `${origin}/${index}` : `a${index}`;
      const length = size ?? Math.max(start.length, schema.minLength ?? 0, schema.format ? 4 : 0);
      return `${start.padEnd(length - 1, stretch?.fill ?? "a")}a`.slice(0, length);
    }
    case "array":
      return Array.from({ length: size ?? Math.max(1, schema.minItems ?? 0) }, (_, at) =>
        inner(schema.items, "[]", at),
      );
    case "object": {
      if (schema.additionalProperties) {
        const entryAt = (at: number) => [
          inner(schema.propertyNames, "key", at),
          inner(schema.additionalProperties, "*"),
        ];
        return Object.fromEntries(Array.from({ length: size ?? 1 }, (_, at) => entryAt(at)));
      }
      const wanted = (key: string) => schema.required?.includes(key) || key === step || /url$|^start$/i.test(key);
      const fields = Object.entries(schema.properties ?? {}).filter(([key]) => wanted(key));
      return Object.fromEntries(fields.map(([key, field]) => [key, inner(field, key)]));
    }
    case "boolean":
      return false;
    default:
      return Math.max(1, schema.minimum ?? 1);
  }
}

function* trialsOf(route: Route, side: "query" | "body", origin: string): Generator<Trial> {
  const zod = route[side];
  if (!zod) return;
  const schema = jsonSchemaOf(zod);
  const trial = (kind: Trial["kind"], what: string, stretch?: Stretch): Trial => ({
    ...{ route, kind, what },
    make: () => ({ [side]: sampleOf(schema, origin, stretch) }),
  });
  yield trial("ordinary", "an ordinary request");
  for (const [part, path] of partsOf(schema)) {
    const bound = boundOf(part);
    if (bound === null || asSchema(part.propertyNames).enum) continue;
    const isText = part.maxLength !== undefined;
    const fills = Object.entries(FILLS).slice(0, isText && bound >= LONG_TEXT ? undefined : 1);
    for (const [kind, fill] of fills) {
      yield trial("within", `${path.join(".")} of ${bound} ${isText ? kind : "items"}`, { path, size: bound, fill });
    }
    for (const size of [bound + 1, Math.max(bound + 2, isText ? FAR[side] : FAR.items)]) {
      yield trial("past", `${path.join(".")} of ${size}`, { path, size, fill: "a" });
    }
  }
}

/** Bodies that are costly before any schema sees them. */
function jsonTrials(route: Route): Trial[] {
  const { bodyBytes, values } = requestBounds;
  const keys = (count: number) => Array.from({ length: count }, (_, n) => `"k${n}":0`).join();
  const bodies: Record<string, () => string> = {
    "too many bytes": () => `{"name":"${"a".repeat(bodyBytes)}"}`,
    "millions of objects": () => `{"repositories":[${"{},".repeat(5_000_000)}{}]}`,
    "nearly the most values": () => `{"repositories":[${"0,".repeat(values - 10)}0]}`,
    "nearly the most keys": () => `{${keys(values - 10)}}`,
    "deep lists": () => `{"repositories":${"[".repeat(values - 10)}${"]".repeat(values - 10)}}`,
    escapes: () => `{"name":"${"\\u0000".repeat(2_700_000)}"}`,
  };
  return Object.entries(bodies).map(([what, raw]) => ({ route, what, kind: "past", make: () => ({ raw: raw() }) }));
}

/** Each bound of each route's schema: at it, one past it, and far past it. */
export function apiTrials(origin: string, anyJsonRoute: Route): Trial[] {
  const ofSchemas = routes.flatMap((route) => [
    ...trialsOf(route, "query", origin),
    ...trialsOf(route, "body", origin),
  ]);
  return [...ofSchemas, ...jsonTrials(anyJsonRoute)];
}
