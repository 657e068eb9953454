import { unescape as percentDecode } from "node:querystring";
import { Credential } from "@deskhand/protocol";
import { isNotNull } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Vault } from "../../base/vault.ts";
import { repositories } from "../../work/projects/tables.ts";
import { forges } from "../forges/tables.ts";

export const SKIPS_PUSH_RULES =
  "This value is the credential of a repository or a forge, and an agent that could use it would skip the push rules. Make a separate token, with no right to push.";

/** A shorter one is part of other values by chance. */
const SHORTEST_PART = 8;

/**
 * Only a whole word counts. Any maintainer can choose a repository's token, and if a piece of a word counted, they could
 * stop other projects' secrets by a prefix, and spell one out by which guesses stop it.
 */
function hasWord(text: string, word: string): boolean {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!/[\w.+~-]/.test(text[at - 1] ?? "") && !/[\w.+~/-]/.test(text[at + word.length] ?? "")) return true;
  }
  return false;
}

/** A value as it is, and as it would be read from an address or from a header of Basic authentication. */
function readingsOf(value: string): string[] {
  const encoded = value.split(/\s+/).filter((word) => /^[\w+/=-]+$/.test(word));
  return [value, percentDecode(value), ...encoded.map((word) => Buffer.from(word, "base64").toString())];
}

/** Reads every repository's and forge's token, and gives a test of whether a value is one, or holds one. */
export async function readRepositoryTokens(db: Db, vault: Vault): Promise<(value: string) => boolean> {
  const rows = await db
    .selectDistinct({ sealed: repositories.credential })
    .from(repositories)
    .where(isNotNull(repositories.credential));
  const tokens = rows.flatMap(({ sealed }) => {
    const credential = Credential.parse(JSON.parse(vault.open(sealed ?? "")));
    return credential.kind === "token" && credential.token.length >= SHORTEST_PART ? [credential.token] : [];
  });
  for (const { token } of await db.select({ token: forges.token }).from(forges)) tokens.push(vault.open(token));
  return (value) => readingsOf(value).some((text) => tokens.some((token) => hasWord(text, token)));
}
