import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import pRetry from "p-retry";
import { lock } from "proper-lockfile";
import { codeOf, UserError } from "../../base/errors.ts";

const STALE_MS = 15_000;
const PAUSE_MS = 100;
const LONGEST_WAIT_MS = 60 * 60_000;

/** Does the work while no other process does. The lock of a process that was killed goes stale by itself. */
export async function withLock<T>(path: string, work: () => Promise<T>, onWait?: () => void): Promise<T> {
  await mkdir(dirname(path), { recursive: true });
  const release = await acquire(path, onWait);
  try {
    return await work();
  } finally {
    // Fails only when the lock was taken over, and then it is no longer ours to release.
    await release().catch(() => {});
  }
}

function acquire(path: string, onWait?: () => void): Promise<() => Promise<void>> {
  // A suspended laptop looks like a lost lock. That is no reason to crash: all locked work can be repeated.
  const take = () => lock(path, { realpath: false, stale: STALE_MS, update: 2000, onCompromised: () => {} });
  return pRetry(take, {
    retries: LONGEST_WAIT_MS / PAUSE_MS,
    minTimeout: PAUSE_MS,
    factor: 1,
    onFailedAttempt({ error, retriesConsumed, retriesLeft }) {
      if (codeOf(error) !== "ELOCKED") throw error;
      if (retriesConsumed * PAUSE_MS === 1000) onWait?.();
      if (retriesLeft > 0) return;
      throw new UserError(
        "setup_locked",
        `Another Deskhand process has held ${path}.lock for an hour. Stop it and retry.`,
      );
    },
  });
}
