import { describeFaults, faultsOf } from "@deskhand/protocol";
import { ZodError } from "zod";
/** A failure that a person can mend. The message names the cause and the remedy, and is shown as it is. */
export class UserError extends Error {
  readonly status: number;
  readonly details: unknown;

  constructor(
    readonly code: string,
    message: string,
    { status = 400, details }: { status?: number; details?: unknown } = {},
  ) {
    super(message);
    this.status = status;
    this.details = details;
  }
}

export function notFound(what: string, name: string): UserError {
  return new UserError(`${what}_not_found`, `There is no ${what} ${JSON.stringify(name)}.`, { status: 404 });
}

/** Undefined in the place of a `notFound`. */
export function orMissing<T>(finding: Promise<T>): Promise<T | undefined> {
  return finding.catch((error) =>
    error instanceof UserError && error.status === 404 ? undefined : Promise.reject(error),
  );
}

/** The request is sound, but not in the present state. */
export function conflict(code: string, message: string, details?: unknown): UserError {
  return new UserError(code, message, { status: 409, details });
}

/** Drizzle's own message repeats a query's bound values, secrets too, so its cause stands in for it. */
export function rootError(error: unknown): Error {
  if (!(error instanceof Error)) return new Error(String(error));
  if (!("query" in error && "params" in error)) return error;
  return error.cause instanceof Error ? error.cause : new Error("A database query failed");
}

export function messageOf(error: unknown): string {
  return rootError(error).message;
}

/** A system error's code, such as `ENOENT`, or Postgres's, such as `23505`. */
export function codeOf(error: unknown): string | undefined {
  const root = rootError(error);
  return "code" in root && typeof root.code === "string" ? root.code : undefined;
}

/** For `catch`: null in the place of a file or folder that is not there. */
export const unlessAbsent = (error: unknown) => (codeOf(error) === "ENOENT" ? null : Promise.reject(error));

export function invalidInput(error: unknown): unknown {
  if (!(error instanceof ZodError)) return error;
  const details = faultsOf(error);
  return new UserError("invalid_input", describeFaults(details), { details });
}
