import type { Door } from "./doors.ts";

/** Each may do what those before it may. `person` has no role in the project. */
export const RANKS = ["person", "viewer", "member", "maintainer", "administrator"] as const;
export type Rank = (typeof RANKS)[number];

// What docs/roles.md promises, told from a door's method and path alone. Nothing here reads the server's rules.

/** The doors that the usual pattern, below, does not fit. */
const EXCEPTIONS: [RegExp, Rank][] = [
  // Whatever reaches into a sandbox can read its secrets.
  [/^GET \/tasks\/\{task\}\/(ports|session-file)/, "member"],
  [/^SOCKET \/tasks\/\{task\}\/(?!view$|screen$)/, "member"],
  [/^POST \/tasks\/\{task\}\/changes\/patches$/, "viewer"],
  [/^\w+ \/tasks\/\{task\}\/comments(?!\/send$)/, "viewer"],
  [/^POST \/tasks\/\{task\}\/shares$|^DELETE \/shares\//, "maintainer"],
  // Starting work.
  [/^POST \/projects\/\{project\}\/(tasks|comparisons|spare|startup\/trial|environment\/build)$/, "member"],
  [/^(POST|DELETE) \/projects\/\{project\}\/automations\/\{automation\}\/(runs|pause)/, "member"],
  [/^GET \/projects\/\{project\}\/issue$/, "member"],
  [/^GET \/projects\/\{project\}\/candidates$/, "maintainer"],
  // One's own.
  [/^\w+ \/(me|tokens|sessions?|webhooks|uploads|file-lookups|mcp)\b/, "person"],
  // The file names its project, so only the handler can decide.
  [/^POST \/apply$/, "person"],
  [/^GET \/(forges\/\{forge\}\/repositories|users|usage|sign-on)$/, "administrator"],
];

/** Not a `GET`, but open to one who only reads. The tools of `/mcp` pass through the other doors. */
const READS = /^POST .*\/(patches|file-lookups|mcp)$|^DELETE \/session$/;

const isLook = ({ method }: Door) => method === "GET" || method === "SOCKET";

export const isInProject = ({ name }: Door): boolean => /^\w+ \/(projects|tasks|stores|files|shares)\/\{/.test(name);

export function leastRank(door: Door): Rank {
  const exception = EXCEPTIONS.find(([pattern]) => pattern.test(door.name));
  if (exception) return exception[1];
  if (!isInProject(door)) return isLook(door) ? "person" : "administrator";
  if (isLook(door)) return "viewer";
  return door.name.includes(" /projects/") ? "maintainer" : "member";
}

/** Whether a token that may only read gets in. */
export function isReading(door: Door): boolean {
  return RANKS.indexOf(leastRank(door)) <= RANKS.indexOf("viewer") && (isLook(door) || READS.test(door.name));
}

/** Whether a token for one project is kept out, because it spans all of a person's. */
export const spansProjects = ({ name }: Door): boolean => name.includes(" /me/");
