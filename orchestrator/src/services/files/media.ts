import { extname } from "node:path/posix";
import { lookup } from "mime-types";

/** Source code that the registry of media types takes for something else, or does not know. */
const CODE = /^\.(ts|mts|cts|tsx|rs|py|rb|go|kt|swift|cs|php|sh|sql|toml|lock|env|diff|patch|vue|svelte|jsonl|ndjson)$/;
/** Names that browsers play, in place of the registry's. */
const PLAYABLE: Record<string, string> = { ".mp4": "video/mp4", ".wav": "audio/wav", ".flac": "audio/flac" };

export function mediaTypeOf(name: string): string {
  const extension = extname(name).toLowerCase();
  if (CODE.test(extension)) return "text/plain";
  return PLAYABLE[extension] ?? (lookup(extension) || "application/octet-stream");
}

/** A browser shows these without running anything in them as a page. */
export function isPassive(type: string): boolean {
  return type === "application/pdf" || (/^(image|audio|video)\//.test(type) && !type.includes("xml"));
}

export function isText(type: string): boolean {
  return /^text\/|[/+](json|xml|javascript|yaml)$/.test(type);
}
