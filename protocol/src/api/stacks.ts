import * as z from "zod";

export const StackedOn = z.object({ id: z.string(), number: z.int(), cancelled: z.boolean() });
export type StackedOn = z.infer<typeof StackedOn>;

/** Why a stacked task cannot merge yet. Null for any other task. */
export function describeStack({ stackedOn: below }: { stackedOn?: StackedOn | null }): string | null {
  if (!below) return null;
  const name = `#${below.number}`;
  return below.cancelled
    ? `This task is stacked on ${name}, which was cancelled. Resume ${name} and merge it first, or delete it, and this task takes over its commits.`
    : `This task is stacked on ${name}, which must be merged first. This one is then rebased, and you review it again.`;
}
