import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { buffer, json } from "node:stream/consumers";
import { largeFilePath } from "./upstream.ts";

/** A git host on loopback, with Git LFS, that serves the bare repositories under a folder. Change it as it runs. */
export interface HttpHost {
  /** `host:port`. */
  authority: string;
  url(repository: string): string;
  /** What a push needs as its password. With null, nobody can push. */
  token: string | null;
  /** Whether reading needs no token. */
  isPublic: boolean;
  /** While set, every request gets a 503. */
  isDown: boolean;
  /** While set, every request is sent to this origin. */
  redirectTo: string | null;
  requests: { path: string; password: string | null }[];
  close(): Promise<void>;
}

export async function startHttpHost(
  root: string,
  { token = null, isPublic = token === null }: { token?: string | null; isPublic?: boolean } = {},
): Promise<HttpHost> {
  const server = createServer((request, response) => void serve(request, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const authority = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const host: HttpHost = {
    authority,
    url: (repository) => `http://${authority}/${repository}`,
    token,
    isPublic,
    isDown: false,
    redirectTo: null,
    requests: [],
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const url = new URL(request.url ?? "/", `http://${authority}`);
    const basic = request.headers.authorization?.replace("Basic ", "");
    const password = basic
      ? Buffer.from(basic, "base64")
          .toString()
          .replace(/^[^:]*:/, "")
      : null;
    host.requests.push({ path: url.pathname + url.search, password });
    if (host.isDown) return response.writeHead(503).end();
    if (host.redirectTo) return response.writeHead(302, { location: host.redirectTo + request.url }).end();
    const admits = (writes: boolean) => {
      if (password === null ? host.isPublic && !writes : password === host.token) return true;
      response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
      return false;
    };

    const [, repository = "", object] = /^(.+)\/info\/lfs\/objects\/(\w+)$/.exec(url.pathname) ?? [];
    if (!object) return admits(url.href.includes("git-receive-pack")) && runBackend(root, url, request, response);
    const pathOf = (oid: string) => largeFilePath(join(root, repository), oid);
    if (object === "batch") {
      const { operation, objects } = (await json(request)) as { operation: string; objects: { oid: string }[] };
      if (!admits(operation === "upload")) return;
      const answers = objects.map((pointer) => {
        const action = { href: url.href.replace(/batch$/, pointer.oid) };
        const exists = existsSync(pathOf(pointer.oid));
        if (operation === "upload") return exists ? pointer : { ...pointer, actions: { upload: action } };
        return {
          ...pointer,
          ...(exists ? { actions: { download: action } } : { error: { code: 404, message: "No" } }),
        };
      });
      return response.end(JSON.stringify({ objects: answers }));
    }
    if (!admits(request.method === "PUT")) return;
    if (request.method === "GET") return response.end(await readFile(pathOf(object)));
    await mkdir(dirname(pathOf(object)), { recursive: true });
    await writeFile(pathOf(object), await buffer(request));
    return response.end();
  }

  return host;
}

async function runBackend(root: string, url: URL, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const backend = spawn("git", ["http-backend"], {
    stdio: ["pipe", "pipe", "ignore"],
    env: {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: String(request.headers["git-protocol"] ?? ""),
      REMOTE_USER: "pat",
      REQUEST_METHOD: request.method,
      PATH_INFO: decodeURIComponent(url.pathname),
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    },
  });
  request.pipe(backend.stdin).on("error", () => {});
  const output = await buffer(backend.stdout);
  const split = output.indexOf("\r\n\r\n");
  const lines = output.subarray(0, split).toString().split("\r\n");
  const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(split + 4));
}
