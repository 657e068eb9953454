import type { Author, Person } from "@deskhand/protocol";
import { and, eq, isNull, ne } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { TaskRow } from "../tasks/tables.ts";
import { type UserRow, users } from "./tables.ts";

/** Whom a task's commits name. */
export interface Credit {
  author: Author;
  /** Lines for the end of each message. None where there is only one person. */
  trailers: string[];
}

/** Git allows no <, > or line break in an identity, and refuses a name that is all punctuation. */
const forGit = (text: string) => text.replace(/[<>\p{Cc}\u2028\u2029]+/gu, " ").trim();
const isAllPunctuation = (name: string) => /^[\s.,:;"\\']*$/.test(name);

function identityOf({ name, email }: UserRow): Author | null {
  const address = forGit(email ?? "");
  if (address === "") return null;
  return { name: isAllPunctuation(forGit(name)) ? address : forGit(name), email: address };
}

function trailer(key: string, user: UserRow): string {
  const identity = identityOf(user);
  return `${key}: ${identity ? `${identity.name} <${identity.email}>` : forGit(user.name)}`;
}

/**
 * `usual` is the installation's author. It stands in for a person with no mail address, and one person's commits
 * name nothing else.
 */
export async function creditOf(
  db: Db,
  { id, createdBy }: Pick<TaskRow, "id" | "createdBy">,
  usual: Author,
  approvers: Person[] = [],
): Promise<Credit> {
  const others = createdBy === null ? 0 : await db.$count(users, and(isNull(users.removedAt), ne(users.id, createdBy)));
  const find = async (userId: string) => db.select().from(users).where(eq(users.id, userId));
  const [asker] = createdBy !== null && others > 0 ? await find(createdBy) : [];
  if (!asker) return { author: usual, trailers: [] };
  const trailers = [trailer("Requested-by", asker), `Deskhand-Task: ${id}`];
  for (const approver of approvers)
    trailers.push(...(await find(approver.id)).map((row) => trailer("Approved-by", row)));
  return { author: identityOf(asker) ?? usual, trailers };
}
