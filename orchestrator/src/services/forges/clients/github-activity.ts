import type { Octokit } from "@octokit/rest";
import * as z from "zod";
import { type Activity, type Comment, numberIn, placeAt } from "./activity.ts";
import { type Person, webUrl } from "./client.ts";
import { ForgeError } from "./errors.ts";
import { type Page, readLinkedPages } from "./paging.ts";

type User = { id: number | bigint; login: string } | null | undefined;

/** The REST API does not say when a text was edited, or by whom. */
const EDITS = `query ($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) { issueOrPullRequest(number: $number) {
    ... on Comment { lastEditedAt editor { ...who } userContentEdits(first: 100) { nodes { at: editedAt by: editor { ...who } } } }
    ... on Issue { renames: timelineItems(last: 100, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ...rename } } }
    ... on PullRequest { pullRenames: timelineItems(last: 100, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ...rename } } }
  } }
}
fragment rename on RenamedTitleEvent { at: createdAt by: actor { ...who } }
fragment who on Actor { login ... on User { id: databaseId } }`;

const Who = z.object({ login: z.string(), id: z.number().nullish() }).nullish();
const Changes = z.object({ nodes: z.array(z.object({ at: z.string(), by: Who })) }).nullish();
const History = z.object({
  repository: z.object({
    issueOrPullRequest: z.object({
      lastEditedAt: z.string().nullable(),
      editor: Who,
      userContentEdits: Changes,
      renames: Changes,
      pullRenames: Changes,
    }),
  }),
});

const personOf = (user: User): Person | null => (user ? { id: Number(user.id), login: user.login } : null);

export function createActivity(
  octokit: Octokit,
  url: string,
  place: (path: string) => { owner: string; repo: string },
): Activity {
  const { issues, pulls } = octokit.rest;
  const pages = <T>(read: (page: Page) => Promise<{ data: T[]; headers: { link?: string } }>) =>
    readLinkedPages(read, (data) => data);

  return {
    async topics(path, since) {
      const filter = since ? ({ state: "all", since: since.toISOString().replace(/\.\d+/, "") } as const) : {};
      // This list has the pull requests too.
      const { items, more } = await pages((page) =>
        issues.listForRepo({ ...place(path), ...filter, sort: "updated", direction: "desc", ...page }),
      );
      const topics = items.map((each) => ({
        kind: each.pull_request ? ("pull" as const) : ("issue" as const),
        number: each.number,
        url: webUrl(each.html_url, url) ?? url,
        title: each.title,
        text: each.body ?? "",
        author: personOf(each.user),
        labels: each.labels.map((label) => (typeof label === "string" ? label : (label.name ?? ""))),
        open: each.state === "open",
        createdAt: Date.parse(each.created_at),
        updatedAt: Date.parse(each.updated_at),
      }));
      return { items: topics, more };
    },

    async comments(path, { kind, number }) {
      const found: Comment[] = [];
      function add(id: string, user: User, text: string | undefined, at: string, updated?: string, place?: string) {
        const [author, updatedAt] = [personOf(user), updated ? Date.parse(updated) : null];
        if (author && text) found.push({ id, author, text, place, at: Date.parse(at), updatedAt });
      }
      const general = await pages((page) => issues.listComments({ ...place(path), issue_number: number, ...page }));
      for (const each of general.items)
        add(`comment-${each.id}`, each.user, each.body, each.created_at, each.updated_at);
      if (kind === "issue") return found;

      const pull = { ...place(path), pull_number: number };
      const reviews = (await pages((page) => pulls.listReviews({ ...pull, ...page }))).items;
      // A review that has not been sent has no time, and its comments count only once it has.
      for (const { id, user, body, submitted_at: at } of reviews) if (at) add(`review-${id}`, user, body, at);
      for (const each of (await pages((page) => pulls.listReviewComments({ ...pull, ...page }))).items) {
        const at = reviews.find(({ id }) => id === each.pull_request_review_id)?.submitted_at;
        const line = placeAt(each.path, each.line ?? each.original_line);
        if (at) add(`line-${each.id}`, each.user, each.body, at, each.updated_at, line);
      }
      return found;
    },

    async labellings(path, number) {
      const { items } = await pages((page) => issues.listEvents({ ...place(path), issue_number: number, ...page }));
      return items.flatMap((each) =>
        each.event === "labeled" && "label" in each
          ? { id: String(each.id), label: each.label.name, by: personOf(each.actor), at: Date.parse(each.created_at) }
          : [],
      );
    },

    async edits(path, { number }) {
      const reply = await octokit.graphql(EDITS, { ...place(path), number }).catch((error: unknown) => {
        if (error instanceof ForgeError) throw error;
      });
      const history = History.safeParse(reply).data?.repository.issueOrPullRequest;
      if (!history) throw new ForgeError("invalid", `${new URL(url).host} would not say who has edited #${number}.`);
      const { lastEditedAt, editor, userContentEdits, renames, pullRenames } = history;
      return [
        ...(lastEditedAt ? [{ at: lastEditedAt, by: editor }] : []),
        ...[userContentEdits, renames, pullRenames].flatMap((changes) => changes?.nodes ?? []),
      ].map(({ at, by }) => ({ at: Date.parse(at), by: by?.id ? { id: by.id, login: by.login } : null }));
    },

    async write(path, { number }, body, id) {
      const { data } = await (id
        ? issues.updateComment({ ...place(path), comment_id: numberIn(id), body })
        : issues.createComment({ ...place(path), issue_number: number, body }));
      return `comment-${data.id}`;
    },
  };
}
