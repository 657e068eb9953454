import * as z from "zod";
import { type Activity, type Comment, numberIn, placeAt } from "./activity.ts";
import { webUrl } from "./client.ts";
import * as shapes from "./gitea-shapes.ts";

interface Source {
  url: string;
  repo(path: string): string;
  call<S extends z.ZodType>(route: string, shape: S, body?: object, method?: string): Promise<{ data: z.output<S> }>;
  pages<T>(route: string, shape: z.ZodType<T[]>): Promise<{ items: T[]; more: boolean }>;
}

const Time = z.string().transform(Date.parse);
const times = { created_at: Time, updated_at: Time };
const Label = z.object({ name: z.string() });

const Topic = shapes.Issue.extend({
  number: z.number(),
  html_url: z.string(),
  labels: shapes.list(Label),
  pull_request: z.object({}).nullish(),
  ...times,
});
const Event = shapes.Comment.extend({ type: z.string(), label: Label.nullish(), ...times });
const Review = shapes.Review.extend({ submitted_at: Time });
const LineComment = shapes.LineComment.extend(times);

export function createActivity({ url, repo, call, pages }: Source): Activity {
  /** Asked for whole: a page of it does not say whether there is another. */
  const timeline = async (path: string, number: number) =>
    (await call(`${repo(path)}/issues/${number}/timeline`, shapes.list(Event))).data;

  return {
    async topics(path, since) {
      const filter = since ? `state=all&since=${since.toISOString()}` : "state=open";
      // This list has the pull requests too.
      const { items, more } = await pages(`${repo(path)}/issues?${filter}`, shapes.list(Topic));
      const topics = items.map((each) => ({
        kind: each.pull_request ? ("pull" as const) : ("issue" as const),
        number: each.number,
        url: webUrl(each.html_url, url) ?? url,
        title: each.title,
        text: each.body,
        author: each.user ?? null,
        labels: each.labels.map(({ name }) => name),
        open: each.state === "open",
        createdAt: each.created_at,
        updatedAt: each.updated_at,
      }));
      return { items: topics, more };
    },

    async comments(path, { kind, number }) {
      const found = (await timeline(path, number)).flatMap(({ id, type, user, body, ...at }): Comment[] =>
        type === "comment" && user
          ? [{ id: `comment-${id}`, author: user, text: body, at: at.created_at, updatedAt: at.updated_at }]
          : [],
      );
      if (kind === "issue") return found;

      const reviews = `${repo(path)}/pulls/${number}/reviews`;
      for (const review of (await pages(reviews, shapes.list(Review))).items) {
        const { id, user: author, state, body: text, submitted_at: at } = review;
        if (!author || state === "PENDING") continue;
        if (text) found.push({ id: `review-${id}`, author, text, at, updatedAt: null });
        if (review.comments_count === 0) continue;
        for (const each of (await call(`${reviews}/${id}/comments`, shapes.list(LineComment))).data) {
          if (!each.user) continue;
          const place = placeAt(each.path, each.position || each.original_position);
          // A reply joins the review that it answers.
          const when = { at: Math.max(at, each.created_at), updatedAt: each.updated_at };
          found.push({ id: `line-${each.id}`, author: each.user, text: each.body, place, ...when });
        }
      }
      return found;
    },

    // The text of the event is "1" when the label was added, and empty when it was taken off.
    labellings: async (path, number) =>
      (await timeline(path, number)).flatMap(({ id, type, body, label, user, created_at }) =>
        type === "label" && body === "1" && label
          ? { id: String(id), label: label.name, by: user ?? null, at: created_at }
          : [],
      ),

    edits: async () => null,

    async write(path, { number }, body, id) {
      const route = `${repo(path)}/issues/${id ? `comments/${numberIn(id)}` : `${number}/comments`}`;
      return `comment-${(await call(route, shapes.Comment, { body }, id ? "PATCH" : "POST")).data.id}`;
    },
  };
}
