export type WithLock = <T>(key: string, work: () => Promise<T>) => Promise<T>;

/**
 * Runs the work for each key one piece at a time. One orchestrator is active, so memory is enough,
 * and a clone that takes minutes holds no database connection.
 */
export function createLocks(): WithLock {
  const tails = new Map<string, Promise<unknown>>();
  return (key, work) => {
    const result = (tails.get(key) ?? Promise.resolve()).then(work);
    const release = () => tails.get(key) === tail && tails.delete(key);
    const tail: Promise<unknown> = result.then(release, release);
    tails.set(key, tail);
    return result;
  };
}
