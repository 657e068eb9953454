import { approvalApi } from "@deskhand/protocol";
import { handle } from "../../base/routes/handler.ts";
import type { Feature } from "../../work/feature.ts";
import { type ApprovalsNeeds, createApprovals } from "./approvals.ts";

/** A second person's approval of a task's changes. A merge asks `standing.ts` whether it has one. */
export function approvals(needs: ApprovalsNeeds): Feature {
  const { list, approve, withdraw } = createApprovals(needs);
  return {
    routes: [
      handle(approvalApi.list, ({ params, subject }) => list(params.task, subject)),
      handle(approvalApi.approve, ({ params, body, ...caller }) => approve(params.task, body.heads, caller)),
      handle(approvalApi.withdraw, ({ params, ...caller }) => withdraw(params.task, caller)),
    ],
  };
}
