import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { ZodType } from "zod";
import { codeOf } from "../../base/errors.ts";

/** Another tool's file that cannot be read holds no settings. */
export function readToolSettings(file: string): Promise<string> {
  return readFile(file, "utf8").catch(() => "");
}

/** Undefined for a file that is missing, or that was under /proc for a process that has ended. */
export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ESRCH") return undefined;
    throw error;
  }
}

/** Undefined for a file that is missing, cannot be read, or holds something else. */
export function readJson<T>(path: string, schema: ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    return undefined;
  }
}
