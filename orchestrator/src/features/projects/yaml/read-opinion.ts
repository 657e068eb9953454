import { agents, defaultProjectSettings, OpinionSettings } from "@deskhand/protocol";
import type * as z from "zod";
import type { Field } from "./field.ts";
import type { ManifestSettings } from "./manifest.ts";

const readers: Record<keyof OpinionSettings, (field: Field) => unknown> = {
  always: (field) => field.boolean(),
  agent: (field) => agents.find(({ runtime }) => runtime === field.word())?.name ?? (field.word() || null),
  provider: (field) => field.word() || null,
  model: (field) => field.word() || null,
  instructions: (field) => field.text(),
  minutes: (field) => field.number(),
};

/** Reads `second_opinion`. A key with no value returns to its default. */
export function readOpinion(map: Field | undefined): ManifestSettings {
  if (!map) return {};
  const keys = OpinionSettings.keyof().options;
  const given = map.keys(...keys);
  const values = keys.flatMap((key) => {
    const field = given[key];
    const schema: z.ZodType = OpinionSettings.shape[key];
    const value = field?.blank ? defaultProjectSettings.secondOpinion[key] : field?.check(schema, readers[key](field));
    return value === undefined ? [] : [[key, value]];
  });
  return { secondOpinion: Object.fromEntries(values) };
}
