import type { Person } from "../clients/client.ts";
import { type Asked, type Dialect, pageOf, people, type Reply } from "./fake.ts";

// Issues with their comments, labels and edits, as GitHub's and GitLab's references describe them.

type Stamp = { id: number; by: Person; at: number };

export interface FakeTopic {
  kind: "issue" | "pull";
  number: number;
  title: string;
  text: string;
  author: Person;
  open: boolean;
  labels: string[];
  createdAt: number;
  updatedAt: number;
  comments: (Stamp & { text: string; updatedAt: number; line?: number })[];
  labellings: (Stamp & { label: string })[];
  edits: (Stamp & { of: "title" | "text" | "box" })[];
}

/** What people do on the forge, at the time that `now` gives. */
export class Topics {
  all: FakeTopic[] = [];
  private last = 100;

  constructor(
    private readonly forge: "github" | "gitlab",
    readonly now: () => number,
  ) {}

  private stamp(topic: FakeTopic, by: Person, isComment = false): Stamp {
    const at = this.now();
    // GitLab lets a comment move this time once a minute at most.
    if (this.forge === "github" || !isComment || at - topic.updatedAt > 60_000) topic.updatedAt = at;
    return { id: ++this.last, by, at };
  }

  open(author: Person, text: string, more: Partial<FakeTopic> = {}): FakeTopic {
    const times = { createdAt: this.now(), updatedAt: this.now() };
    const lists = { labels: [], comments: [], labellings: [], edits: [] };
    const topic = {
      kind: "issue" as const,
      number: ++this.last,
      title: "Totals",
      text,
      author,
      open: true,
      ...times,
      ...lists,
      ...more,
    };
    this.all.push(topic);
    return topic;
  }

  label(topic: FakeTopic, by: Person, label: string): void {
    topic.labels = [...new Set([...topic.labels, label])];
    topic.labellings.push({ ...this.stamp(topic, by), label });
  }

  comment(topic: FakeTopic, by: Person, text: string, line?: number) {
    const comment = { ...this.stamp(topic, by, true), text, updatedAt: this.now(), line };
    topic.comments.push(comment);
    return comment;
  }

  /** `box` changes the text and ticks one of its boxes at once. */
  edit(topic: FakeTopic, by: Person, of: FakeTopic["edits"][number]["of"], text: string): void {
    topic[of === "title" ? "title" : "text"] = text;
    topic.edits.push({ ...this.stamp(topic, by), of });
  }

  /** A forge that also has these. */
  addTo(dialect: Dialect): Dialect {
    const answer = this.forge === "github" ? onGithub : onGitlab;
    return {
      ...dialect,
      answer: async (asked) => answer(this, asked) ?? dialect.answer(asked),
      limitHeaders: (contents) => ({ ...dialect.limitHeaders(contents), date: new Date(this.now()).toUTCString() }),
    };
  }
}

const newestFirst = (topics: FakeTopic[]) => topics.toSorted((a, b) => b.updatedAt - a.updatedAt);
const GONE = { status: 404, body: { message: "Not Found" } };

function rewrite({ all }: Topics, id: string | undefined, text = ""): Reply {
  const comment = all.flatMap(({ comments }) => comments).find((each) => each.id === Number(id));
  return comment ? { body: { id: Object.assign(comment, { text }).id } } : GONE;
}

function onGithub(topics: Topics, { method, url, body }: Asked): Reply | undefined {
  const time = (at: number) => new Date(at).toISOString().replace(/\.\d+/, "");
  const page = <T>(all: T[]) => pageOf(url, all, 30);
  const find = (number: unknown) => topics.all.find((each) => each.number === Number(number));
  if (url.pathname === "/api/graphql") {
    const edits = find(Object(body.variables).number)?.edits ?? [];
    const nodes = (isTitle: boolean) =>
      edits.filter(({ of }) => isTitle === (of === "title")).map(({ at, by }) => ({ at: time(at), by }));
    const last = nodes(false).at(-1);
    const lists = { userContentEdits: { nodes: nodes(false).toReversed() }, renames: { nodes: nodes(true) } };
    const issueOrPullRequest = { lastEditedAt: last?.at ?? null, editor: last?.by ?? null, ...lists };
    return { body: { data: { repository: { issueOrPullRequest } } } };
  }
  const [, list, name, rest] =
    /^\/api\/v3\/repos\/team\/shop\/(issues|pulls)(?:\/(\w+)\/(\w+))?$/.exec(url.pathname) ?? [];
  if (list === "issues" && !name) {
    const since = Date.parse(url.searchParams.get("since") ?? "") || 0;
    const found = topics.all.filter(
      ({ open, updatedAt }) => updatedAt >= since && (open || url.searchParams.get("state") === "all"),
    );
    return page(
      newestFirst(found).map(({ kind, number, title, text, author, open, labels, createdAt, updatedAt }) => ({
        ...{ number, title, body: text, user: author, state: open ? "open" : "closed" },
        ...{ created_at: time(createdAt), updated_at: time(updatedAt), ...(kind === "pull" && { pull_request: {} }) },
        html_url: `${url.origin}/team/shop/${kind === "pull" ? "pull" : "issues"}/${number}`,
        labels: labels.map((name) => ({ name })),
      })),
    );
  }
  if (method === "PATCH" && name === "comments") return rewrite(topics, rest, body.body);
  const topic = find(name);
  if (!topic) return undefined;
  if (method === "POST") return { status: 201, body: { id: topics.comment(topic, people.owner, body.body ?? "").id } };
  if (rest === "events") {
    return page(
      topic.labellings.map(({ id, by, at, label }) => ({
        id,
        event: "labeled",
        actor: by,
        created_at: time(at),
        label: { name: label },
      })),
    );
  }
  // Each comment on a line is a review of its own.
  const comments = topic.comments.filter(({ line }) => (line !== undefined) === (list === "pulls"));
  if (rest === "reviews")
    return page(comments.map(({ id, by, at }) => ({ id, user: by, body: "", submitted_at: time(at) })));
  return page(
    comments.map(({ id, by, text, at, updatedAt, line }) => ({
      ...{ id, user: by, body: text, created_at: time(at), updated_at: time(updatedAt) },
      ...(line && { pull_request_review_id: id, path: "cart.ts", line }),
    })),
  );
}

const NOTED = {
  title: '<p>changed title from <code class="idiff">a</code> to <code class="idiff">b</code></p>',
  text: "changed the description",
  box: "marked the checklist item **Tax** as completed",
};

function onGitlab(topics: Topics, { method, url, body }: Asked): Reply | undefined {
  const time = (at: number) => new Date(at).toISOString();
  const page = <T>(all: T[]) => pageOf(url, all, 20);
  const user = ({ id, login }: Person) => ({ id, username: login });
  const route =
    /^\/api\/v4\/projects\/team%2Fshop\/(issues|merge_requests)(?:\/(\d+)\/(notes|resource_label_events)(?:\/(\d+))?)?$/;
  const [, list, number, rest, id] = route.exec(url.pathname) ?? [];
  if (!list || url.searchParams.has("source_branch")) return undefined;
  const all = topics.all.filter(({ kind }) => (kind === "issue") === (list === "issues"));
  if (!number) {
    const since = Date.parse(url.searchParams.get("updated_after") ?? "") || 0;
    const found = all.filter(({ open, updatedAt }) => updatedAt >= since && (open || !url.searchParams.has("state")));
    return page(
      newestFirst(found).map(({ number: iid, title, text, author, open, labels, createdAt, updatedAt }) => ({
        ...{ iid, title, labels, description: text, author: user(author), state: open ? "opened" : "closed" },
        ...{ created_at: time(createdAt), updated_at: time(updatedAt) },
        web_url: `${url.origin}/team/shop/-/${list}/${iid}`,
      })),
    );
  }
  const topic = all.find((each) => each.number === Number(number));
  if (!topic) return GONE;
  if (method === "PUT") return rewrite(topics, id, body.body);
  if (method === "POST") return { status: 201, body: { id: topics.comment(topic, people.owner, body.body ?? "").id } };
  if (rest === "resource_label_events") {
    return page(
      topic.labellings.map(({ id, by, at, label }) => ({
        id,
        action: "add",
        user: user(by),
        created_at: time(at),
        label: { name: label },
      })),
    );
  }
  const note = ({ id, by, at }: Stamp, updatedAt = at) => ({
    id,
    author: user(by),
    created_at: time(at),
    updated_at: time(updatedAt),
  });
  const notes = [
    ...topic.edits.map((each) => ({ ...note(each), system: true, body: NOTED[each.of] })),
    ...topic.comments.map((each) => ({
      ...{ ...note(each, each.updatedAt), system: false, body: each.text },
      ...(each.line && { position: { new_path: "cart.ts", new_line: each.line } }),
    })),
  ];
  return page(notes.sort((a, b) => b.id - a.id));
}
