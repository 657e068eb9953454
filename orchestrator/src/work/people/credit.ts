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

/** Commits name whoever made their task only where there is someone else. */
export async function isCredited(db: Db, createdBy: string | null): Promise<boolean> {
  return createdBy !== null && (await db.$count(users, and(isNull(users.removedAt), ne(users.id, createdBy)))) > 0;
}

/** `usual` is the installation's author. It stands in for a person who has no mail address, or is not credited. */
export async function creditOf(
  db: Db,
  { id, createdBy }: Pick<TaskRow, "id" | "createdBy">,
  usual: Author,
  approvers: Person[] = [],
): Promise<Credit> {
  const find = async (userId: string) => db.select().from(users).where(eq(users.id, userId));
  const [asker] = createdBy !== null && (await isCredited(db, createdBy)) ? await find(createdBy) : [];
  if (!asker) return { author: usual, trailers: [] };
  const trailers = [trailer("Requested-by", asker), `Deskhand-Task: ${id}`];
  for (const approver of approvers)
    trailers.push(...(await find(approver.id)).map((row) => trailer("Approved-by", row)));
  return { author: identityOf(asker) ?? usual, trailers };
}
