/** Receives one line about set-up, for a person to read. With `begin`, it shows slow work in its own way. */
export interface Report {
  (line: string): void;
  begin?(title: string): { note: Report; end(): void };
}

/** Announces slow work. What its tools print can be given to `note`, for the log that is kept if set-up fails. */
export async function step<T>(report: Report, title: string, work: (note: Report) => Promise<T>): Promise<T> {
  const activity = report.begin?.(title);
  if (!activity) report(`${title}…`);
  try {
    return await work(activity?.note ?? (() => {}));
  } finally {
    activity?.end();
  }
}
