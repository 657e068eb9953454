import { resolve } from "node:path";
import { checkoutApi, type RepositoryCheckout } from "@deskhand/protocol";
import type { Command } from "commander";
import type { Context } from "../console/context.ts";
import { checkOut, type Placed } from "../console/working-copy.ts";

export function addCheckout(task: Command, { output, server }: Context): void {
  task
    .command("checkout <id> <folder>")
    .description("Put the task's branch and uncommitted work in a new or empty folder on this machine")
    .action(async (id: string, folder: string) => {
      const checkout = await server().call(checkoutApi.show, { task: id });
      const placed = await checkOut(checkout, resolve(folder), async (wanted) => {
        const { body } = await server().fetch(checkoutApi.pack, { task: id, query: queryOf(wanted) });
        return body ?? [];
      });
      for (const path of checkout.leftOut) output.warn(`Changes to ~/${path} are not included.`);
      const describe = ({ folder, uncommitted }: Placed) =>
        `${folder} is on ${checkout.branch}${uncommitted ? ", with uncommitted work" : ""}.`;
      output.result({ ...checkout, repositories: placed }, () => placed.map(describe).join("\n"));
    });
}

function queryOf({ repository, base, head, uncommitted }: RepositoryCheckout) {
  return { repository, base: base ?? undefined, head: head ?? undefined, uncommitted: uncommitted ?? undefined };
}
