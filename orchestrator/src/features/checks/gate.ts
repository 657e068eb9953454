import { type Actor, describeActor, describeUnmetChecks, isPending } from "@deskhand/protocol";
import { conflict } from "../../base/errors.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { record } from "../../work/audit/record.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { addNotice } from "../../work/threads/entries.ts";
import type { MergeGate } from "../changes/merge-gate.ts";
import { describeCommits } from "./message.ts";
import type { Results, ResultsNeeds } from "./results.ts";
import type { Commits } from "./tables.ts";

export function createGate({ db, transact }: ResultsNeeds, results: Results): MergeGate {
  async function judge(taskId: string, commits: Commits) {
    const run = await results.update(taskId);
    const settings = await findSettings(db, (await findTask(db, taskId)).projectId);
    const checks = (run?.checks ?? []).map((check) => {
      const isOfOthers = Object.entries(commits).some(([name, commit]) => check.commits[name] !== commit);
      return { ...check, stale: check.stale || isOfOthers };
    });
    return { checks, unmet: describeUnmetChecks(settings.checks, checks) };
  }

  function recordOverride(taskId: string, commits: Commits, unmet: string, by: Actor): Promise<void> {
    const what = `to merge ${describeCommits(commits)} despite its checks. ${unmet}`;
    return withTask(
      transact,
      taskId,
      async (task) => {
        await addNotice(task, "warning", `${describeActor(by)} chose ${what}`);
        await record(task.unit, "task.override_checks", `Chose ${what}`, { task: taskId });
      },
      by,
    );
  }

  return {
    refresh: async (taskId) => void (await results.update(taskId)),
    async admit(taskId, commits, despiteChecks, by) {
      const { checks, unmet } = await judge(taskId, commits);
      if (unmet === null) return async () => {};
      if (despiteChecks) return () => recordOverride(taskId, commits, unmet, by);
      const next = checks.some(isPending) ? "Wait for the result" : `See why with "deskhand task checks ${taskId}"`;
      throw conflict("checks_unmet", `${unmet} ${next}, or override the checks with --despite-checks.`, { checks });
    },
  };
}
