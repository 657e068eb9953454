import type { Rates } from "@deskhand/protocol";
import * as z from "zod";

/** What a service or the catalogue says of a model. What it does not say is undefined. */
export interface Facts {
  context?: number;
  /** The most that a local server could make the window. */
  trained?: number;
  output?: number;
  images?: boolean;
  reasoning?: boolean;
  price?: Rates;
  /** The model behind a proxy's own name for it. */
  standsFor?: string;
}

/** Services differ in all but the least, so a field of another shape counts as missing. */
export const maybe = <T extends z.ZodType>(field: T) => field.optional().catch(undefined);

export const Count = maybe(z.int().positive().max(1e9));
export const Flag = maybe(z.boolean());
export const Words = maybe(z.array(z.string()));

/** From dollars for one token to dollars for a million. */
export function perMillion(dollars: Partial<Record<keyof Rates, number>>): Rates | undefined {
  const [input = null, output = null, cacheRead = null, cacheWrite = null] = [
    dollars.input,
    dollars.output,
    dollars.cacheRead,
    dollars.cacheWrite,
    // OpenRouter gives -1 where the price depends on the route.
  ].map((rate) => (rate !== undefined && rate >= 0 && rate <= 1 ? Number((rate * 1e6).toPrecision(10)) : null));
  return input === null || output === null ? undefined : { input, output, cacheRead, cacheWrite };
}

/** One spelling for the names that a service takes as the same model. */
export function modelKey(model: string): string {
  return model.replace(/^models\/(?=gem)/, "").replace(/:latest$/, "");
}

/** A snapshot's name without its date. */
export function undated(model: string): string {
  return model.replace(/-\d{4}-?\d\d-?\d\d$/, "");
}
