import { createHash } from "node:crypto";
import { normalizeText } from "@deskhand/protocol";
import { workRef } from "../../services/git/context/git.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { judgeApproval } from "../approvals/standing.ts";
import type { Context, Reading, Subject } from "./context.ts";
import { evidenceIn, writeEvidence } from "./evidence.ts";

/** Rewrites Deskhand's part of a description, and nothing around it. One that has no such part is left alone. */
export async function keepEvidenceTrue(
  { db, roster, git, workflow, summarize, evidenced }: Context,
  { task: { id, projectId, branch }, repository }: Subject,
  { client, path, pull }: Reading,
): Promise<void> {
  const shown = evidenceIn(pull.description);
  if (!shown) return;
  const task = await workflow.show(id);
  const { unmet } = await judgeApproval({ db, roster }, task, [{ repository, head: pull.head }]);
  const offer = { repository: repository.name, head: pull.head, unapproved: unmet !== null };
  // A summary reads the whole diff, which is too much for each poll.
  const grounds = [
    [shown, offer, await git.resolve(repository, workRef(branch ?? ""))],
    [task.stage, task.outcome, task.summary, task.conflict, task.stackedOn, task.checklist, task.checks],
    (await findSettings(db, projectId)).checks,
  ];
  const digest = createHash("sha256").update(JSON.stringify(grounds)).digest("hex");
  const key = `${id} ${repository.id}`;
  if (evidenced.get(key) === digest) return;

  const evidence = writeEvidence(task, await summarize(id), offer);
  if (evidence !== normalizeText(shown)) {
    // Read again, since a person may have edited it meanwhile.
    const { description } = await client.pull(path, pull.number);
    const old = evidenceIn(description);
    if (old)
      await client.describe(
        path,
        pull.number,
        description.replace(old, () => evidence),
      );
  }
  evidenced.set(key, digest);
}
