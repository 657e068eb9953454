/** Takes one of a task's places. Returns how to give it back, or undefined when all are in use. */
export type TakePlace = (taskId: string) => (() => void) | undefined;

export function createPlaces(perTask: number): TakePlace {
  const used = new Map<string, number>();
  const change = (taskId: string, by: number) => {
    const count = (used.get(taskId) ?? 0) + by;
    if (count === 0) used.delete(taskId);
    else used.set(taskId, count);
  };
  return (taskId) => {
    if ((used.get(taskId) ?? 0) >= perTask) return undefined;
    change(taskId, 1);
    return () => change(taskId, -1);
  };
}
