import { Credential } from "@deskhand/protocol";
import { createMasker } from "@deskhand/protocol/link";
import { isNotNull } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Vault } from "../../base/vault.ts";
import { repositories } from "../../work/projects/tables.ts";
import { forges } from "../forges/tables.ts";

export const SKIPS_PUSH_RULES =
  "This value is the credential of a repository or a forge, and an agent that could use it would skip the push rules. Make a separate token, with no right to push.";

/** A shorter one is part of other values by chance. */
const SHORTEST_PART = 8;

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
  const masker = createMasker([...new Set(tokens)].map((value) => ({ value, mask: "" })));
  return (value) => masker.text(value) !== value;
}
