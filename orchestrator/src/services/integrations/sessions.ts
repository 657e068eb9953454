import type { Session } from "./session.ts";

export interface Sessions {
  /** Runs `work` in the session of that key, which is opened if need be. One in which the work fails is not reused. */
  use<T>(key: string, open: () => Promise<Session>, work: (session: Session) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

interface Kept {
  session: Promise<Session>;
  users: number;
  timer?: NodeJS.Timeout;
}

const IDLE_MS = 10 * 60_000;

/** `spares` says which failures leave a session sound. */
export function createSessions(spares: (error: unknown) => boolean): Sessions {
  const all = new Map<string, Kept>();
  const end = ({ session }: Kept) => session.then(({ close }) => close()).catch(() => {});
  const forget = (key: string, kept: Kept) => all.get(key) === kept && all.delete(key);

  return {
    async use(key, open, work) {
      const kept = all.get(key) ?? { session: open(), users: 0 };
      all.set(key, kept);
      clearTimeout(kept.timer);
      kept.users += 1;
      let session: Session | undefined;
      try {
        session = await kept.session;
        return await work(session);
      } catch (error) {
        if (!session || !spares(error)) forget(key, kept);
        throw error;
      } finally {
        kept.users -= 1;
        const retire = () => {
          forget(key, kept);
          void end(kept);
        };
        if (kept.users === 0) kept.timer = setTimeout(retire, all.get(key) === kept ? IDLE_MS : 0).unref();
      }
    },
    async close() {
      const open = [...all.values()];
      all.clear();
      for (const { timer } of open) clearTimeout(timer);
      await Promise.all(open.map(end));
    },
  };
}
