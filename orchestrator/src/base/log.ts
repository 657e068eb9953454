import { type Logger, pino, stdTimeFunctions } from "pino";
import { rootError } from "./errors.ts";

export type Log = Logger;

/** JSON lines on standard error. Pass a failure as `err`, so that it is stripped of bound query values. */
export function createLog(level: string): Log {
  const err = (error: unknown) => {
    const { name, message, stack } = rootError(error);
    return { name, message, stack };
  };
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino(
    { level, base: null, formatters, timestamp: stdTimeFunctions.isoTime, serializers: { err } },
    process.stderr,
  );
}
