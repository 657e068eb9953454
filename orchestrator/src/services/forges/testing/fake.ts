import { createHash } from "node:crypto";
import { request as forward, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { serveLoopback } from "../../web/testing/loopback.ts";
import type { Person } from "../clients/client.ts";

export const people = {
  owner: { id: 1, login: "olga" },
  writer: { id: 2, login: "walt" },
  reader: { id: 3, login: "rita" },
  stranger: { id: 4, login: "stan" },
} satisfies Record<string, Person>;

export interface FakePull {
  path: string;
  number: number;
  branch: string;
  base: string;
  title: string;
  description: string;
  state: "open" | "merged" | "closed";
  head: string;
  conflict: boolean;
  /** From a fork that has a branch of the same name. */
  foreign?: true;
}

export interface FakeCheck {
  commit: string;
  name: string;
  state: "pending" | "passed" | "failed" | "skipped";
  /** With one, it is a job of the forge's own CI. Without, a status from outside. */
  log?: string;
  url?: string;
  /** In the forge's own word, in place of `state`: GitHub's conclusion, or GitLab's status. */
  said?: string;
  /** GitLab's `allow_failure`. */
  optional?: boolean;
  /** The workflow run or the pipeline that it is in. By default, the first. */
  run?: number;
  /** The pipeline that it starts, on GitLab. */
  triggers?: number;
}

/** A workflow run of GitHub's or a pipeline of GitLab's, beside the first, which each commit has. */
export interface FakeRun {
  id: number;
  /** Its conclusion or its status. */
  said: string | null;
  workflow?: number;
  /** What started it on GitHub, and for how many minutes it has run. All runs start at one time. */
  event?: string;
  minutes?: number;
  /** Another pipeline started it, in this project or another. */
  downstream?: "child" | "foreign";
}

/** What a forge holds, in no forge's words. Change it as the server runs. */
export class Contents {
  token = "secret-token-0123456789";
  /** On GitHub, the token of `people.writer`, and the requests that came with it. */
  ownToken: string | null = null;
  askedWithOwn: string[] = [];
  repositories = ["team/shop"];
  issues = [{ number: 7, title: "Totals are wrong", text: "They leave out the tax." }];
  pulls: FakePull[] = [];
  protectedBranches: string[] = [];
  checks: FakeCheck[] = [];
  runs: FakeRun[] = [];
  /** GitHub's `mergeable_state`, which takes in the checks that a token cannot read. */
  mergeState = "clean";
  /** GitHub's organizations whose single sign-on the token is not authorized for. */
  unauthorized: string[] = [];
  remarks: { author: Person; text: string; place?: { path: string; line: number } }[] = [];
  verdicts: { author: Person; verdict: "approved" | "changes_requested" }[] = [];
  /** Requests for which the token lacks a permission. */
  forbidden: RegExp | null = null;
  /** How many more requests the rate limit allows, and for how long none after that. */
  quota = 5000;
  resetSeconds = 600;
  /** Refuses all with the limit that comes without notice: GitHub's secondary ones, GitLab's application ones. */
  throttled = false;
  /** The next pull request is made, but the connection is cut before the reply. */
  loseReply = false;
  /** Null for a branch that does not exist. */
  headOf: (path: string, branch: string) => Promise<string | null> = async (_path, branch) =>
    branch === "missing" ? null : "a".repeat(40);
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  /** A string is sent as plain text. */
  body?: unknown;
}

export interface Asked {
  contents: Contents;
  method: string;
  url: URL;
  headers: IncomingMessage["headers"];
  body: Record<string, string>;
  /** Another origin, that serves a check's log at `/<index>`. */
  storage: string;
}

/** One forge's way of saying things. */
export interface Dialect {
  /** A refusal that comes before any route is looked at. */
  guard(asked: Asked): Reply | undefined;
  answer(asked: Asked): Promise<Reply>;
  limitHeaders(contents: Contents): Record<string, string>;
  /** Whether a 304 counts against the rate limit. */
  chargesUnchanged: boolean;
}

/** A page of a list, with the `Link` that both forges send. */
export function pageOf<T>(url: URL, all: T[], usualSize: number, wrap = (items: T[]): unknown => items): Reply {
  const size = Math.min(100, Number(url.searchParams.get("per_page") ?? usualSize));
  const page = Number(url.searchParams.get("page") ?? 1);
  const last = Math.max(1, Math.ceil(all.length / size));
  const link = (number: number, rel: string) => {
    const target = new URL(url);
    target.searchParams.set("page", String(number));
    return `<${target}>; rel="${rel}"`;
  };
  const links = [...(page < last ? [link(page + 1, "next")] : []), link(1, "first"), link(last, "last")];
  return { body: wrap(all.slice((page - 1) * size, page * size)), headers: { link: links.join(", ") } };
}

export type FakeForge = Awaited<ReturnType<typeof startFake>>;

/** A forge's API on loopback. With `gitHost`, all that is not under `/api` is passed to that. */
export async function startFake(dialect: Dialect, gitHost?: string) {
  const contents = new Contents();
  const exchanges: { method: string; path: string; status: number }[] = [];
  const storage = await serveLoopback((request, response) =>
    response.end(contents.checks[Number(request.url?.slice(1))]?.log),
  );

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { method = "GET", headers } = request;
    const url = new URL(request.url ?? "/", `http://${headers.host}`);
    if (gitHost && !url.pathname.startsWith("/api/")) {
      const onward = forward(`http://${gitHost}${request.url}`, { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
      );
      return request.pipe(onward.on("error", () => response.destroy()));
    }
    for (const pull of contents.pulls.filter(({ state }) => state === "open")) {
      const head = await contents.headOf(pull.path, pull.branch);
      // A test may have merged it meanwhile, which fixes its head.
      if (head && pull.state === "open") pull.head = head;
    }
    const body = JSON.parse((await text(request)) || "{}");
    const asked = { contents, method, url, headers, body, storage: storage.url };
    const reply = dialect.guard(asked) ?? (await dialect.answer(asked));
    if (method === "POST" && contents.loseReply) {
      contents.loseReply = false;
      return response.destroy();
    }
    const plain = typeof reply.body === "string";
    const content = plain ? String(reply.body) : JSON.stringify(reply.body);
    const etag = `W/"${createHash("md5")
      .update(content ?? "")
      .digest("hex")}"`;
    const status = reply.status ?? (headers["if-none-match"] === etag ? 304 : 200);
    if (status !== 304 || dialect.chargesUnchanged) contents.quota = Math.max(0, contents.quota - 1);
    exchanges.push({ method, path: url.pathname + url.search, status });
    const own = status === 304 ? {} : { "content-type": plain ? "text/plain" : "application/json", ...reply.headers };
    return response.writeHead(status, { ...dialect.limitHeaders(contents), etag, ...own }).end(content);
  }

  const server = await serveLoopback(serve);
  return {
    contents,
    exchanges,
    storage,
    url: server.url,
    name: `127.0.0.1:${server.port}`,
    close: () => Promise.all([server.close(), storage.close()]),
  };
}
