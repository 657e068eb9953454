const FIRST_MS = 5000;
const LONGEST_MS = 30 * 60_000;

/** How long a project whose spares fail goes without one. `key` is that of its recipe. */
export interface Pauses {
  begin(projectId: string, key: string): void;
  /** A change to the project may be what mends it, and so ends the pause. */
  holds(projectId: string, key: () => Promise<string>): Promise<boolean>;
  forget(projectId: string): void;
}

export function createPauses(): Pauses {
  const pauses = new Map<string, { key: string; ms: number; until: number }>();
  return {
    begin(projectId, key) {
      const before = pauses.get(projectId);
      const ms = before?.key === key ? Math.min(2 * before.ms, LONGEST_MS) : FIRST_MS;
      pauses.set(projectId, { key, ms, until: Date.now() + ms });
    },
    async holds(projectId, key) {
      const pause = pauses.get(projectId);
      return !!pause && Date.now() < pause.until && pause.key === (await key());
    },
    forget: (projectId) => void pauses.delete(projectId),
  };
}
