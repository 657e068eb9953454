export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For work that nothing waits on: its failure goes to the container's log. */
export function logFailure(what: string): (error: unknown) => void {
  return (error) => console.error(`${what}: ${reasonOf(error)}`);
}

export function succeeds(work: Promise<unknown>): Promise<boolean> {
  return work.then(
    () => true,
    () => false,
  );
}

/** For an error that another event, such as `close`, also reports. */
export function ignore(): void {}
