import { suggestionApi } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { atMost } from "../../base/patience.ts";
import { handle } from "../../base/routes/handler.ts";
import type { Git } from "../../services/git/context/git.ts";
import type { Feature } from "../../work/feature.ts";
import { findProject, repositoriesOf } from "../../work/projects/queries.ts";
import { type AcceptNeeds, accept, conflictsOf, presentSetUp } from "./accept.ts";
import { readTree } from "./reading/mirror.ts";
import type { Tree } from "./reading/tree.ts";
import { isRead, suggest } from "./suggest.ts";

const FETCH_PATIENCE_MS = 3000;

export function suggestions(needs: AcceptNeeds & { db: Db; git: Git }): Feature {
  const { db, git } = needs;
  const routes = [
    handle(suggestionApi.show, async ({ params }) => {
      const { id } = await findProject(db, params.project);
      await atMost(FETCH_PATIENCE_MS, git.refresh(id));
      const trees: Tree[] = [];
      for (const repository of await repositoriesOf(db, id)) trees.push(await readTree(git, repository, isRead));
      const suggestion = suggest(trees);
      return { ...suggestion, conflicts: conflictsOf(suggestion, await presentSetUp(needs, id)) };
    }),
    handle(suggestionApi.accept, async ({ params, body, actor }) =>
      accept(needs, (await findProject(db, params.project)).id, body, actor),
    ),
  ];
  return { routes };
}
