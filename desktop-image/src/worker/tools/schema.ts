import * as z from "zod";

type Schema = Record<string, unknown>;

const COMBINATORS = ["allOf", "anyOf", "oneOf"] as const;
/** A schema may refer to itself. */
const MAX_PARTS = 200;

const Parts = z.array(z.record(z.string(), z.unknown()).catch({})).catch([]);
const Shape = z.object({
  properties: z.record(z.string(), z.unknown()).catch({}),
  required: z.array(z.string()).catch([]),
  allOf: Parts,
  anyOf: Parts,
  oneOf: Parts,
});

/**
 * Anthropic and OpenAI refuse a whole request if a tool's schema has a combinator at its top. This gives a plain object
 * with the properties of every branch, and the combinators that were taken out.
 */
export function flatten(schema: Schema): { plain: Schema; removed?: Schema } {
  const { allOf, anyOf, oneOf, ...rest } = schema;
  if (!COMBINATORS.some((name) => name in schema)) return { plain: schema };
  const choices = new Map<string, Map<string, unknown>>();
  let parts = 0;

  /** Gathers a part's properties, and returns those that it requires whichever branch is taken. */
  function gather(part: Schema): string[] {
    if (++parts > MAX_PARTS) return [];
    const shape = Shape.parse(part);
    for (const [name, value] of Object.entries(shape.properties))
      choices.set(name, (choices.get(name) ?? new Map()).set(JSON.stringify(value), value));
    const inEvery = (branches: Schema[]) => {
      const [first = [], ...others] = branches.map(gather);
      return first.filter((name) => others.every((required) => required.includes(name)));
    };
    const all = [...shape.allOf, ...referredTo(part.$ref, schema)];
    return [...shape.required, ...all.flatMap(gather), ...inEvery(shape.anyOf), ...inEvery(shape.oneOf)];
  }

  const required = [...new Set(gather(schema))];
  const own = Shape.parse(schema).properties;
  const merged = [...choices].map(([name, kinds]) => {
    const values = [...kinds.values()];
    return [name, values.length === 1 ? values[0] : { anyOf: values }];
  });
  return {
    plain: { ...rest, type: "object", properties: { ...Object.fromEntries(merged), ...own }, required },
    removed: { allOf, anyOf, oneOf },
  };
}

function referredTo(reference: unknown, root: Schema): Schema[] {
  const [, group, name] = /^#\/(\$defs|definitions)\/([^/]+)$/.exec(`${reference}`) ?? [];
  if (!group || !name) return [];
  return Parts.parse([Parts.parse([root[group]])[0]?.[name]]);
}
