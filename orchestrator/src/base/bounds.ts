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

/** A map that forgets the entry set longest ago, so that ended tasks need no clearing up. */
export class RecentMap<Value> extends Map<string, Value> {
  constructor(private readonly capacity: number) {
    super();
  }

  override set(key: string, value: Value): this {
    this.delete(key);
    const [oldest] = this.keys();
    if (this.size >= this.capacity && oldest !== undefined) this.delete(oldest);
    return super.set(key, value);
  }
}
