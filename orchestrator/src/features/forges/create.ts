import type { ForgeClient, Pull } from "../../services/forges/clients/client.ts";
import { ForgeError } from "../../services/forges/clients/errors.ts";
import { record } from "../../work/audit/record.ts";
import { addNotice } from "../../work/threads/entries.ts";
import { type Context, changePull, placeOf, type Subject } from "./context.ts";

/** Makes the pull request of a row that is `opening`, unless the forge has it already. Safe to repeat. */
export async function createPull(context: Context, subject: Subject): Promise<void> {
  const { task, repository, row } = subject;
  const { forge, path } = placeOf(context, repository);
  const branch = task.branch ?? "";

  // One that is over counts too if it can be this row's own, merged or closed while the server was away.
  const isOurs = ({ number, head }: Pull) => number > (row.number ?? 0) && head === row.head;
  async function existing(client: ForgeClient): Promise<Pull | undefined> {
    const pulls = await client.pullsFrom(path, branch);
    return pulls.find(({ state }) => state === "open") ?? pulls.find(isOurs);
  }

  async function make(client: ForgeClient): Promise<Pull> {
    const found = await existing(client);
    if (found) return found;
    const wanted = { branch, base: repository.baseBranch, title: row.title, description: row.description };
    return client.createPull(path, wanted).catch(async (error: unknown) => {
      const raced = error instanceof ForgeError && error.fault === "invalid" && (await existing(client));
      if (!raced) throw error;
      return raced;
    });
  }

  const { forges } = context;
  const { number, url } = await (row.openedAs ? forges.own.ask(row.openedAs, forge, make) : forges.ask(forge, make));
  const text = `Opened the pull request ${repository.name}#${number}: ${url}`;
  await changePull(context, subject, { state: "open", number, url, base: repository.baseBranch }, async (locked) => {
    await addNotice(locked, "info", text, `pull-opened:${repository.id}:${number}`);
    locked.announce({ type: "pull_request.opened", pullRequest: { repository: repository.name, number, url } });
    await record(locked.unit, "pull_request.made", text, { task: task.id });
  });
}
