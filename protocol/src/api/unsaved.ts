import * as z from "zod";

export const MAX_UNSAVED_ITEMS = 20;
export const MAX_UNSAVED_PATH = 300;

/** Work that is on a sandbox's volume and in no checkpoint. */
export const Unsaved = z.object({
  items: z
    .array(
      z.object({
        path: z.string().max(MAX_UNSAVED_PATH).describe("A file, or a folder that holds many, starting with ~"),
        reason: z.string().max(500),
      }),
    )
    .min(1)
    .max(MAX_UNSAVED_ITEMS),
  more: z.int().min(0).describe("How many other files and folders there are"),
});
export type Unsaved = z.infer<typeof Unsaved>;

/** As part of a sentence, with the reasons. */
export function listUnsaved({ items, more }: Unsaved): string {
  return items.map(({ path, reason }) => `${path} (${reason})`).join(", ") + (more > 0 ? `, and ${more} more` : "");
}

const MAX_NAMED_LOSSES = 10;

/** What deleting these tasks costs beyond their checkpoints, as a sentence. Empty when no volume is kept. */
export function describeLostVolumes(tasks: { number: number; sandbox: { unsaved: Unsaved | null } }[]): string {
  const names = tasks.flatMap(({ number, sandbox }) =>
    (sandbox.unsaved?.items ?? []).map(({ path }) => (tasks.length > 1 ? `${path} of #${number}` : path)),
  );
  if (names.length === 0) return "";
  const unnamed = tasks.reduce((sum, { sandbox }) => sum + (sandbox.unsaved?.more ?? 0), 0);
  const more = unnamed + Math.max(0, names.length - MAX_NAMED_LOSSES);
  const listed = names.slice(0, MAX_NAMED_LOSSES).join(", ") + (more > 0 ? `, and ${more} more` : "");
  return `Unsaved work, of which there is no other copy, is deleted too: ${listed}.`;
}
