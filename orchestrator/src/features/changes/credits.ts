import type { Author } from "@deskhand/protocol";
import type { Objects } from "./objects.ts";

const CREDIT = /^Co-authored-by:[^<>\n]*<([^<>\n]*)>/gim;
const ENDS_WITH_TRAILER = /\n\n(?:[\w-]+: .*\n)*[\w-]+: .*$/;

/** A message for one commit that stands for a range, crediting each of its other authors whom it does not name yet. */
export async function withCredits(objects: Objects, message: string, range: string[], author: Author): Promise<string> {
  const format = "--format=%an <%ae>%n%(trailers:key=Co-authored-by,valueonly,unfold)";
  const listing = await objects.run(["rev-list", "--reverse", "--no-commit-header", format, ...range, "--"]);
  const named = [author.email, ...Array.from(message.matchAll(CREDIT), ([, email = ""]) => email)];
  const credited = new Set(named.map((email) => email.toLowerCase()));
  const credits: string[] = [];
  for (const [person, email] of listing.matchAll(/^[^<>\n]+ <([^<>\n]*)>$/gm)) {
    const key = (email || person).toLowerCase();
    if (!credited.has(key)) credits.push(`Co-authored-by: ${person}`);
    credited.add(key);
  }
  return withTrailers(message, credits);
}

/** Adds those that the message lacks. */
export function withTrailers(message: string, trailers: string[] = []): string {
  const lines = message.split("\n");
  const lacking = trailers.filter((trailer) => !lines.includes(trailer));
  if (lacking.length === 0) return message;
  // Git reads only the last paragraph as trailers.
  return `${message}${ENDS_WITH_TRAILER.test(message) ? "\n" : "\n\n"}${lacking.join("\n")}`;
}
