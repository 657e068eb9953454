import { APPROVAL_NEEDED, type Approvals, approvalApi, changeApi, describeApproval } from "@deskhand/protocol";
import { type Command, Option } from "commander";
import { collect } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { headsAt } from "../console/heads.ts";

export function addApproval(task: Command, { server, show }: Context): void {
  task
    .command("approve-changes <id>")
    .description(approvalApi.approve.summary)
    .option(
      "--commit <commit>",
      "the commit that was read (repeat it for each repository); by default, the newest",
      collect,
    )
    .addOption(new Option("--withdraw", "take your approval back").conflicts("commit"))
    .action(async (id: string, { commit, withdraw }: { commit?: string[]; withdraw?: boolean }) => {
      if (withdraw) return show(approvalApi.withdraw, { task: id }, describeApprovals);
      const { repositories } = await server().call(changeApi.list, { task: id, query: {} });
      const heads = headsAt(repositories, commit ?? repositories.flatMap(({ head }) => head ?? []));
      await show(approvalApi.approve, { task: id, body: { heads } }, describeApprovals);
    });

  task
    .command("approvals <id>")
    .description(approvalApi.list.summary)
    .action((id: string) => show(approvalApi.list, { task: id }, describeApprovals));
}

function describeApprovals({ required, approvals }: Approvals): string {
  const lacking = required && !approvals.some(({ state }) => state === "current");
  return [...approvals.map(describeApproval), ...(lacking ? [APPROVAL_NEEDED] : [])].join("\n") || "No approvals.";
}
