import type { Tool } from "@deskhand/protocol/toolchains";

/** What the server's settings say of one language's registries. */
export interface ToolSettings {
  /** Those that have been chosen. They may hold credentials. */
  urls: unknown[];
  /** Whether the tool still goes to its own default, too. */
  usesDefault: boolean;
  /** What points a sandbox's tool at the same ones. */
  variables?: Record<string, string>;
  homeFiles?: Record<string, string>;
}

export interface Asking {
  /** Runs a program in a folder that has only these files, and gives all that it printed, even if it failed. */
  run(command: string[], files?: Record<string, string>): Promise<string>;
  /** The body of a small public document. */
  get(url: URL): Promise<string>;
}

export interface ToolRegistry {
  /** In the preset. */
  name: string;
  /** A project that names any of these needs this registry. */
  serves: Tool[];
  /** What to fetch from conda-forge, on a server that lacks the tool. */
  packages: string[];
  /** Reads files and variables only, so it works on a server that lacks the tool. `etc` is its `/etc`. */
  settings(env: NodeJS.ProcessEnv, etc: string): Promise<ToolSettings>;
  /** Where the tool goes when nothing is chosen, in its own words. */
  askDefaults(asking: Asking): Promise<string[]>;
  /** Where a registry sends downloads on to. */
  askOnward?(url: string, asking: Asking): Promise<string[]>;
}

/**
 * A UUID, or a run of 16 letters and digits in which a digit comes before a letter, as none does in `Packages2027`.
 * The time that names a snapshot of Debian is no token.
 */
const TOKEN = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$|(?<![a-z\d])(?!\d{8}T\d{6}Z)(?=[a-z\d]{16})[a-z\d]*\d[a-z]/i;

/**
 * Some private registries take their token in the path. Such an address is kept without it, as one with a password is:
 * to drop it would send the tool to the public registry, where anyone can publish under a private package's name.
 */
export function withoutCredentials(text: unknown): string | null {
  const url = typeof text === "string" ? URL.parse(text) : null;
  if (!url || !/^https?:$/.test(url.protocol)) return null;
  return (
    url.origin + url.pathname.replace(/[^/]+/g, (step) => (TOKEN.test(step) ? "token-withheld-by-deskhand" : step))
  );
}

/** The settings that a tool cannot parse are none. */
export function parsedOrNothing(parse: (text: string) => unknown, text: string): unknown {
  try {
    return parse(text.replace(/^\uFEFF/, ""));
  } catch {
    return undefined;
  }
}
