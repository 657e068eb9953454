import { forgeApi, forgeKinds, pullApi, pullName } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { type Handler, handle } from "../../base/routes/handler.ts";
import type { Forges } from "../../services/forges/forges.ts";
import type { Git } from "../../services/git/context/git.ts";
import { findProject } from "../../work/projects/queries.ts";
import { repositories } from "../../work/projects/tables.ts";
import type { Issues } from "./issues.ts";
import type { Pulls } from "./pulls.ts";

interface Dependencies {
  db: Db;
  git: Pick<Git, "retryPushes">;
  forges: Forges;
  issues: Issues;
  pulls: Pulls;
}

export function forgeRoutes({ db, git, forges, issues, pulls }: Dependencies): Handler[] {
  /** What the last token held up can go on with this one. */
  async function retryWith(name: string): Promise<void> {
    await pulls.retry();
    for (const { id, url, credential } of await db.select().from(repositories)) {
      if (credential === null && forges.locate(url)?.forge.name === name) await git.retryPushes({ repositoryId: id });
    }
  }

  return [
    handle(forgeApi.list, async () => forges.list()),
    handle(forgeApi.connect, async ({ body, audit }) => {
      const forge = await forges.connect(body);
      const { label } = forgeKinds[forge.kind];
      await audit("forge.connected", `Stored a token of ${forge.account} for ${forge.name} (${label}).`);
      await retryWith(forge.name);
      return forge;
    }),
    handle(forgeApi.remove, async ({ params, audit }) => {
      await forges.remove(params.forge);
      await audit("forge.removed", `Forgot the token for ${params.forge}.`);
      return { ok: true as const };
    }),
    handle(forgeApi.repositories, ({ params }) => forges.repositories(params.forge)),
    handle(forgeApi.issue, async ({ params, query }) => {
      await findProject(db, params.project);
      return issues.show(query.url);
    }),
    handle(pullApi.draft, ({ params }) => pulls.draft(params.task)),
    handle(pullApi.open, async ({ params, body, audit }) => {
      const task = await pulls.open(params.task, body);
      const names = task.pullRequests.map(pullName).join(", ");
      await audit("pull_request.opened", `Asked for the pull requests ${names}.`, { task: task.id });
      return task;
    }),
    handle(pullApi.refresh, ({ params }) => pulls.refresh(params.task)),
    handle(pullApi.release, ({ params }) => pulls.release(params.task)),
  ];
}
