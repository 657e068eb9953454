import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { rootOf } from "./shelf.ts";

type HomeFiles = Record<string, string>;

/**
 * Writes the tools' settings that name the server's mirrors, and removes those that it has given up. A file that is
 * not as it was written here is the user's own, and is left alone.
 */
export function offerMirrors(home: string, wanted: HomeFiles): void {
  const record = join(rootOf(home), ".mirrors");
  const offered = readRecord(record);
  for (const path of Object.keys({ ...offered, ...wanted })) {
    const file = join(home, path);
    const present = existsSync(file) ? readFileSync(file, "utf8") : undefined;
    if (present === wanted[path] || (present !== undefined && present !== offered[path])) continue;
    if (wanted[path] === undefined) rmSync(file);
    else write(file, wanted[path]);
  }
  if (!isDeepStrictEqual(offered, wanted)) write(record, JSON.stringify(wanted));
}

function readRecord(record: string): HomeFiles {
  try {
    return { ...JSON.parse(readFileSync(record, "utf8")) };
  } catch {
    return {};
  }
}

function write(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}
