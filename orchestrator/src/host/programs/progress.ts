/** Receives one line about set-up, for a person to read. */
export type Report = (line: string) => void;

const REMINDER_MS = 15_000;

/** Announces a slow step, says that it is still going, and says how long it took. */
export async function step<T>(report: Report, title: string, work: (note: Report) => Promise<T>): Promise<T> {
  const started = performance.now();
  const seconds = (): number => Math.round((performance.now() - started) / 1000);
  let detail = "still working";
  report(`${title}…`);
  const reminder = setInterval(() => report(`${title}: ${detail} (${seconds()} s)`), REMINDER_MS);
  try {
    const result = await work((line) => {
      detail = line.trim().slice(0, 80) || detail;
    });
    report(`${title}: done in ${seconds()} s`);
    return result;
  } finally {
    clearInterval(reminder);
  }
}
