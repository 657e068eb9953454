import { execFileSync } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";

export interface Registry {
  /** With its port. Docker uses no proxy for 127.0.0.1, so this says 0.0.0.0, which the kernel takes for the same. */
  host: string;
  /** For a server's NODE_EXTRA_CA_CERTS: the registry's certificate, and those that this machine adds. */
  authorities: string;
  /** Each request's method and path. */
  seen: string[];
  close(): void;
}

const digestOf = (bytes: Buffer) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;

/** As much of the OCI distribution API as a push and a pull need, over TLS on loopback. */
export async function serveRegistry(folder: string): Promise<Registry> {
  const [key, authorities] = [join(folder, "registry.key"), join(folder, "authorities.pem")];
  // Maven takes this address for a name.
  const subject = ["-subj", "/CN=Test registry", "-addext", "subjectAltName=IP:0.0.0.0,DNS:0.0.0.0"];
  const files = ["-keyout", key, "-out", authorities];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, ...files], { stdio: "pipe" });
  const tls = { key: readFileSync(key), cert: readFileSync(authorities) };
  if (process.env.NODE_EXTRA_CA_CERTS) appendFileSync(authorities, readFileSync(process.env.NODE_EXTRA_CA_CERTS));

  const seen: string[] = [];
  const stored = new Map<string, { bytes: Buffer; type?: string }>();
  const server = createServer(tls, async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", "https://registry");
    const last = pathname.split("/").at(-1) ?? "";
    const body = await buffer(request);
    seen.push(`${request.method} ${pathname}`);
    if (pathname === "/v2/")
      return response.writeHead(200, { "docker-distribution-api-version": "registry/2.0" }).end();
    if (request.method === "POST") return response.writeHead(202, { location: pathname + randomUUID() }).end();
    if (request.method === "PATCH") {
      stored.set(last, { bytes: body });
      return response.writeHead(202, { location: pathname, range: `0-${body.length - 1}` }).end();
    }
    if (request.method === "PUT") {
      const bytes = searchParams.has("digest") && body.length === 0 ? (stored.get(last)?.bytes ?? body) : body;
      for (const name of [last, digestOf(bytes)]) stored.set(name, { bytes, type: request.headers["content-type"] });
      return response.writeHead(201, { "docker-content-digest": digestOf(bytes) }).end();
    }
    const { bytes, type = "application/octet-stream" } = stored.get(last) ?? {};
    if (!bytes) return response.writeHead(404).end();
    const headers = { "content-type": type, "content-length": bytes.length, "docker-content-digest": digestOf(bytes) };
    return response.writeHead(200, headers).end(bytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    host: `0.0.0.0:${port}`,
    authorities,
    seen,
    close: () => server.close().closeAllConnections(),
  };
}
