const AT_ONCE = 4;

/** Works through the items a few at a time. After a failure it starts no more, and waits for those under way. */
export async function inParallel<T>(items: T[], work: (item: T) => Promise<unknown>): Promise<void> {
  const left = [...items];
  async function drain(): Promise<void> {
    try {
      for (let item = left.pop(); item !== undefined; item = left.pop()) await work(item);
    } finally {
      left.length = 0;
    }
  }
  for (const result of await Promise.allSettled(Array.from({ length: AT_ONCE }, drain))) {
    if (result.status === "rejected") throw result.reason;
  }
}
