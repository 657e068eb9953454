import * as z from "zod";
import { type Activity, numberIn, placeAt, type TopicKey } from "./activity.ts";
import { webUrl } from "./client.ts";
import { ForgeError, instead } from "./errors.ts";
import { hasNext, readPages } from "./paging.ts";
import type { Transport } from "./transport.ts";

const Time = z.string().transform(Date.parse);
const User = z
  .object({ id: z.number(), username: z.string() })
  .transform(({ id, username }) => ({ id, login: username }));

const Topic = z.object({
  iid: z.number(),
  web_url: z.string(),
  title: z.string(),
  description: z.string().nullish(),
  author: User.nullish(),
  labels: z.array(z.string()),
  state: z.string(),
  created_at: Time,
  updated_at: Time,
});

const Note = z.object({
  id: z.number(),
  body: z.string(),
  author: User,
  system: z.boolean(),
  internal: z.boolean().nullish(),
  position: z.object({ new_path: z.string(), new_line: z.number().nullish() }).nullish(),
  created_at: Time,
  updated_at: Time,
});

const LabelEvent = z.object({
  id: z.number(),
  action: z.string(),
  user: User.nullish(),
  label: z.object({ name: z.string() }).nullish(),
  created_at: Time,
});

/** GitLab's own notes of an edit. One that also ticks a box is noted only as that. */
const EDITED = /^(<p>)?(changed (the description|title)|marked the (checklist item|task))/;

const LISTS = { issue: "issues", pull: "merge_requests" };

export function createActivity({ url, token }: { url: string; token: string }, transport: Transport): Activity {
  const routeOf = ({ kind, number }: TopicKey) => `${LISTS[kind]}/${number}`;

  async function call<S extends z.ZodType>(path: string, route: string, shape: S, method = "GET", body?: object) {
    const response = await transport.fetch(`${url}/api/v4/projects/${encodeURIComponent(path)}/${route}`, {
      method,
      headers: { "private-token": token, ...(body && { "content-type": "application/json" }) },
      body: body && JSON.stringify(body),
    });
    const parsed = shape.safeParse(await response.json().catch(() => undefined));
    if (parsed.success) return { data: parsed.data, more: hasNext(response.headers.get("link")) };
    throw new ForgeError("invalid", `${new URL(url).host} did not answer as GitLab does. Check the address.`);
  }

  const pages = <S extends z.ZodType>(path: string, route: string, shape: S, query: Record<string, string> = {}) =>
    readPages(async (page) => {
      const search = new URLSearchParams({ ...query, per_page: "100", page: String(page) });
      const { data, more } = await call(path, `${route}?${search}`, z.array(shape));
      return { items: data, more };
    });

  const notes = (path: string, topic: TopicKey) =>
    pages(path, `${routeOf(topic)}/notes`, Note, { order_by: "created_at", sort: "desc" });

  return {
    async topics(path, since) {
      const filter: Record<string, string> = since ? { updated_after: since.toISOString() } : { state: "opened" };
      const read = (kind: TopicKey["kind"]) =>
        pages(path, LISTS[kind], Topic, { ...filter, order_by: "updated_at", sort: "desc" }).then(
          ({ items, more }) => ({
            more,
            items: items.map((each) => ({
              kind,
              number: each.iid,
              url: webUrl(each.web_url, url) ?? url,
              title: each.title,
              text: each.description ?? "",
              author: each.author ?? null,
              labels: each.labels,
              open: each.state === "opened",
              createdAt: each.created_at,
              updatedAt: each.updated_at,
            })),
          }),
        );
      // A project may have its issues switched off.
      const issues = await read("issue").catch(instead({ items: [], more: false }, "forbidden"));
      const pulls = await read("pull");
      return { items: [...issues.items, ...pulls.items], more: issues.more || pulls.more };
    },

    // An internal note is hidden from some who can read the answer, and the pull request.
    comments: async (path, topic) =>
      (await notes(path, topic)).items
        .filter(({ system, internal }) => !system && !internal)
        .map(({ id, author, body, position, created_at, updated_at }) => ({
          ...{ id: `note-${id}`, author, text: body, at: created_at, updatedAt: updated_at },
          place: position ? placeAt(position.new_path, position.new_line) : undefined,
        })),

    labellings: async (path, number) =>
      (await pages(path, `issues/${number}/resource_label_events`, LabelEvent)).items
        .toSorted((a, b) => a.id - b.id)
        .flatMap(({ id, action, label, user, created_at }) =>
          action === "add" && label ? { id: String(id), label: label.name, by: user ?? null, at: created_at } : [],
        ),

    async edits(path, topic) {
      const { items, more } = await notes(path, topic);
      const noted = items.filter(({ system, body }) => system && EDITED.test(body));
      // Any of the notes that were left unread may be of an edit.
      const unread = more ? items.slice(-1).map(({ created_at }) => ({ by: null, at: created_at })) : [];
      return [...noted.map(({ author, created_at }) => ({ by: author, at: created_at })), ...unread];
    },

    async write(path, topic, body, id) {
      const route = `${routeOf(topic)}/notes${id ? `/${numberIn(id)}` : ""}`;
      return `note-${(await call(path, route, z.object({ id: z.number() }), id ? "PUT" : "POST", { body })).data.id}`;
    },
  };
}
