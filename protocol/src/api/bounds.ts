import * as z from "zod";

/** What holds for every request, before its own schema is asked. */
export const requestBounds = {
  bodyBytes: 16 * 2 ** 20,
  /** Anyone may send these. */
  publicBodyBytes: 2 ** 20,
  /** In a body or a socket's message, at any depth. */
  values: 200_000,
  pathPartLength: 2000,
} as const;

/** An id, or a name that stands for one. */
export const Reference = z.string().max(1000);

/** A map whose entries are counted before any is checked, as Zod does for a list but not for a map. */
export function mapOf<Value extends z.ZodType>(key: z.ZodString, value: Value, most: number) {
  function count(map: Record<string, z.input<Value>>, context: z.RefinementCtx) {
    const isOver = typeof map === "object" && Object.keys(map ?? {}).length > most;
    if (isOver) context.addIssue(`Give at most ${most.toLocaleString("en")} entries`);
    return map;
  }
  return z.preprocess(count, z.record(key, value).meta({ maxProperties: most }));
}

/** True or false, as a query spells it. */
export const QueryFlag = z.union([z.boolean(), z.string().max(10).pipe(z.stringbool())], "Give true or false");
