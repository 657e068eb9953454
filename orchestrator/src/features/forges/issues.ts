import { type Issue, issueUrlOf, MAX_MESSAGE_LENGTH, NOBODY, type Subject } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import { oneLine, quote } from "../../base/untrusted.ts";
import { issueOn } from "../../services/forges/clients/address.ts";
import type { Forges } from "../../services/forges/forges.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { isAdministrator } from "../../work/people/allowed.ts";
import { repositoriesOf } from "../../work/projects/queries.ts";
import { taskIssues } from "./tables.ts";
import { UNTRUSTED, withoutComments } from "./untrusted.ts";

export interface Issues {
  show(projectId: string, url: string, subject: Subject): Promise<Issue>;
  /** As the workflow's own, but a prompt that begins with the address of an issue on a connected forge brings it in. */
  create: Workflow["create"];
}

type Place = { forge: string; path: string; number: number };

const MAX_ISSUE_LENGTH = 70_000;

export function createIssues(
  db: Db,
  forges: Pick<Forges, "list" | "locate" | "ask">,
  workflow: Pick<Workflow, "create">,
): Issues {
  function locate(url: string) {
    return forges.list().flatMap((forge) => {
      const found = issueOn(forge, url);
      return found ? [{ forge: forge.name, ...found }] : [];
    })[0];
  }

  /** The forge's token opens more than the project's repositories, and only an administrator may use it for the rest. */
  async function read(projectId: string, { forge, path, number }: Place, subject = NOBODY) {
    const attached = (await repositoriesOf(db, projectId)).map(forges.locate);
    const isAttached = attached.some((at) => at?.forge.name === forge && at.path.toLowerCase() === path.toLowerCase());
    if (!isAttached && !isAdministrator(subject)) {
      const why = `${path} is not a trusted repository of this project, so only an administrator may bring in its issues.`;
      throw new UserError("issue_refused", `${why} Paste the issue's text instead.`, { status: 403 });
    }
    return forges.ask(forge, (client) => client.issue(path, number));
  }

  return {
    async show(projectId, url, subject) {
      if (issueUrlOf(url) !== url) {
        throw new UserError(
          "bad_issue_url",
          "That is not an issue's address, such as https://host/team/shop/issues/12.",
        );
      }
      const place = locate(url);
      if (!place) {
        const host = URL.parse(url)?.host ?? "its host";
        throw new UserError(
          "forge_not_connected",
          `That issue is on no connected forge. Connect ${host} in Settings → Forges.`,
        );
      }
      const { title, open } = await read(projectId, place, subject);
      return { url: place.url, number: place.number, title: oneLine(title, 200), open };
    },

    async create(projectId, input, origin) {
      const url = issueUrlOf(input.prompt);
      const place = url && locate(url);
      if (!place) return workflow.create(projectId, input, origin);

      const { title, text, author } = await read(projectId, place, origin?.subject);
      const own = input.prompt.trimStart().slice(url.length).trim();
      const prompt = [
        `Resolve the issue ${place.url}`,
        UNTRUSTED,
        quote(`**${title}**, by ${author}\n\n${withoutComments(text)}`, MAX_ISSUE_LENGTH),
        ...(own ? [own] : []),
      ].join("\n\n");
      if (prompt.length > MAX_MESSAGE_LENGTH) {
        throw new UserError("message_too_long", "With the issue, the message is over 1,000,000 characters.");
      }
      const named = { ...input, prompt, title: input.title ?? (oneLine(title, 200) || `Issue ${place.number}`) };
      return workflow.create(projectId, named, {
        ...origin,
        async prepare(task) {
          await origin?.prepare?.(task);
          await task.tx.insert(taskIssues).values({ taskId: task.id, ...place });
        },
      });
    },
  };
}
