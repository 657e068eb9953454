import { codeOf, messageOf, UserError } from "../../base/errors.ts";
import { isFull } from "../../base/installation/disk.ts";

const DISK_FULL = ["ENOSPC", "EDQUOT", "53100"];
const DATABASE_DOWN = /^(57P0\d|08\w{3}|ECONNREFUSED|ECONNRESET|EPIPE)$/;

/**
 * What a caller is told of a failure, or null when it is a fault of ours.
 * A full disk shows up as many different errors, Postgres going down among them, so the disk itself is asked.
 */
export async function explain(error: unknown, home: string): Promise<UserError | null> {
  if (error instanceof UserError) return error;
  const code = codeOf(error) ?? "";
  if (DISK_FULL.includes(code) || (await isFull(home))) {
    return new UserError("disk_full", "The server's disk is full. Free some space and try again.", { status: 507 });
  }
  if (DATABASE_DOWN.test(code) || /^Connection terminated|\.s\.PGSQL\./.test(messageOf(error))) {
    return new UserError("database_down", "The database is not answering. Try again in a moment.", { status: 503 });
  }
  if (code === "22021" || code === "22P05" || code === "22P02") {
    return new UserError("bad_text", "The request holds a NUL or a broken character, which cannot be stored.");
  }
  if (
    code.startsWith("FST_ERR_") &&
    error instanceof Error &&
    "statusCode" in error &&
    Number(error.statusCode) < 500
  ) {
    return new UserError("bad_request", `${error.message}.`, { status: Number(error.statusCode) });
  }
  return null;
}
