import semver from "semver";
import type { Mention } from "./wanted.ts";

const MAX_VERSION = 100;
/** The image's Node.js has long-term support, so it answers to all of these. */
const ANY = /^(|latest|stable|current|node|default|system|os-provided|lts|lts\/\*)$/;
const FIRST_NAMED_NODE = 4;
const NODE_NAMES = "argon boron carbon dubnium erbium fermium gallium hydrogen iron jod krypton".split(" ");

/** Reads a version as the tool's own files and version managers spell it. */
export function mention(tool: string, written: string): Mention {
  const version = written.trim().slice(0, MAX_VERSION);
  const text = version.toLowerCase();
  const range = ANY.test(text) ? "*" : (spellings.get(tool)?.(text) ?? text);
  return { tool, version, range: semver.validRange(range) === null ? null : range };
}

const spellings = new Map<string, (text: string) => string>(
  Object.entries({
    node(text: string) {
      const index = NODE_NAMES.indexOf(text.replace(/^lts[/-]/, ""));
      return index < 0 ? text : String(FIRST_NAMED_NODE + 2 * index);
    },
    python: (text: string) => fromPython(text.replace(/^c?python[-@]?/, "")),
    uv: fromPython,
    poetry: fromPython,
    go: (text: string) => text.replace(/^go/, ""),
    rust: (text: string) => text.replace(/^stable-.*/, "*").replace(/^([\d.]+)-(x86_64|aarch64)-.*/, "$1"),
    // Makers number their builds differently, as in `temurin-17.0.9+9`, so only the release counts.
    java: (text: string) => /(?:^|[-_])(?:1[._])?(\d+)/.exec(text)?.[1] ?? text,
  }),
);

/** Python's specifiers, such as `>=3.9,<4` and `~=3.11`. An exclusion is dropped. */
function fromPython(text: string): string {
  const clauses = text.split(",").map((clause) =>
    clause
      .trim()
      .replace(/^!=.*/, "")
      .replace(/^===?\s*/, "")
      .replace(/^~=\s*(\d+\.\d+)$/, "^$1")
      .replace(/^~=/, "~"),
  );
  return clauses.join(" ").trim() || "*";
}

export const satisfies = (version: string, range: string): boolean => semver.satisfies(pad(version), range);

/** Some makers leave out a zero, or add a fourth number. */
const pad = (version: string): string => semver.coerce(version)?.version ?? "0.0.0";

/**
 * The newest release in the range. If it has none, the nearest to it: the newest of the same minor version, or else of
 * the next series that there is.
 */
export function chooseVersion(versions: string[], range: string | null): string | undefined {
  const releases = versions.filter((each) => /^\d+(\.\d+)*$/.test(each)).sort((a, b) => semver.compare(pad(a), pad(b)));
  const newest = (within: string) => releases.findLast((each) => satisfies(each, within));
  const least = range === null ? null : semver.minVersion(range);
  if (range === null || !least) return releases.at(-1);
  const next = releases.find((each) => semver.gt(pad(each), least));
  const series = next && semver.major(pad(next)) === least.major ? next.split(".", 2).join(".") : next?.split(".")[0];
  return newest(range) ?? newest(`${least.major}.${least.minor}`) ?? newest(series ?? "*");
}
