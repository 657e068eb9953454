import { type Actor, type Share, shareApi } from "@deskhand/protocol";
import { and, eq, gt } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { notFound, UserError } from "../../base/errors.ts";
import type { Hint } from "../../base/events/bus.ts";
import type { Transact } from "../../base/events/transact.ts";
import { newId } from "../../base/ids.ts";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import { record } from "../../work/audit/record.ts";
import { assertCan, inProjects, personOf } from "../../work/people/allowed.ts";
import { lockPeople } from "../../work/people/store.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { hashOf, type Keyring, newSecret } from "./keyring.ts";
import { type ShareRow, shares, tokens } from "./tables.ts";

const present = ({ id, taskId, createdBy, createdAt, expiresAt, usedAt }: ShareRow, taskTitle: string): Share => ({
  ...{ id, taskId, taskTitle, createdBy },
  createdAt: createdAt.toISOString(),
  expiresAt: expiresAt.toISOString(),
  usedAt: usedAt?.toISOString() ?? null,
});

const changedIn = (projectId: string): Hint => ({
  type: "changed",
  topic: "access",
  id: null,
  to: { projectId, permission: "maintain" },
});

/** The named token behind a request. The lock keeps it from being revoked until the link can go with it. */
async function tokenOf(tx: Db, { kind, name, person }: Actor) {
  if (kind !== "token" || !person) return undefined;
  const [token] = await tx
    .select()
    .from(tokens)
    .where(and(eq(tokens.userId, person.id), eq(tokens.name, name)))
    .for("key share");
  if (!token) throw new UserError("signed_out", "The token was revoked.", { status: 401 });
  return token;
}

/** View-only links. `baseOf` gives the address by which a caller knows the server. */
export function shareRoutes(db: Db, transact: Transact, keyring: Keyring, baseOf: (host: string) => string): Handler[] {
  return [
    handle(shareApi.list, async ({ subject, query: { task: taskId } }) => {
      const rows = await db
        .select({ share: shares, title: tasks.title })
        .from(shares)
        .innerJoin(tasks, eq(tasks.id, shares.taskId))
        .where(
          and(
            gt(shares.expiresAt, new Date()),
            inProjects(subject, tasks.projectId, "maintain"),
            taskId === undefined ? undefined : eq(shares.taskId, taskId),
          ),
        )
        .orderBy(shares.createdAt);
      return rows.map(({ share, title }) => present(share, title));
    }),

    handle(shareApi.create, ({ actor, subject, params: { task: taskId }, body: { seconds }, request }) =>
      transact(async (unit) => {
        // So that a link cannot slip in between the loss of a role and the ending of its person's links.
        await lockPeople(unit.tx);
        const { title, projectId } = await findTask(unit.tx, taskId);
        assertCan(subject, "maintain", { projectId });
        const token = await tokenOf(unit.tx, actor);
        const code = newSecret("dhv");
        const expiresAt = new Date(Math.min(Date.now() + seconds * 1000, token?.expiresAt?.getTime() ?? Infinity));
        const row: ShareRow = {
          ...{ id: newId(), hash: hashOf(code), taskId, expiresAt, userId: personOf(subject).id },
          ...{ createdBy: actor.name, tokenId: token?.id ?? null, createdAt: new Date(), usedAt: null },
        };
        await unit.tx.insert(shares).values(row);
        const text = `Made the view-only link ${row.id}, until ${expiresAt.toISOString().slice(0, 16).replace("T", " ")} UTC.`;
        await record(unit, "share.create", text, { task: taskId });
        // Under the token's lock. Should the commit fail, nobody learns the code.
        keyring.add({ kind: "share", ...row, projectId });
        unit.publish(changedIn(projectId));
        // A browser sends no fragment, so the code stays out of proxies' logs.
        return { ...present(row, title), url: `${baseOf(request.host)}/view#${code}` };
      }, actor),
    ),

    handle(shareApi.revoke, async ({ actor, params: { share: id } }) => {
      await transact(async (unit) => {
        const [row] = await unit.tx.delete(shares).where(eq(shares.id, id)).returning();
        if (!row) throw notFound("link", id);
        keyring.remove(id, "The link was revoked.");
        await record(unit, "share.revoke", `Revoked the view-only link ${id}.`, { task: row.taskId });
        unit.publish(changedIn((await findTask(unit.tx, row.taskId)).projectId));
      }, actor);
      return done();
    }),
  ];
}
