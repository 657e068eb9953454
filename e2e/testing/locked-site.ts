import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { makeAuthority } from "../../orchestrator/src/services/secrets/certificates.ts";
import { serveHttps } from "../../orchestrator/src/services/secrets/testing/https-host.ts";

export const LARGE_BYTES = 20_000_000;

function tarball(): Promise<Buffer> {
  const files = pack();
  files.entry({ name: "package/package.json" }, JSON.stringify({ name: "@acme/greet", version: "1.0.0" }));
  files.entry({ name: "package/index.js" }, 'module.exports = "hello from a private package";');
  files.finalize();
  return buffer(files).then((bytes) => gzipSync(bytes));
}

/** An HTTPS site at `api.test` that wants `token`: an API that repeats it, an npm registry, and an empty git repository. */
export async function startLockedSite(token: string) {
  const authority = await makeAuthority("The test's");
  const site = await serveHttps(authority, "api.test", async ({ url = "", headers }, response) => {
    const { pathname, searchParams } = new URL(url, "https://api.test");
    const [scheme, credential = ""] = headers.authorization?.split(" ") ?? [];
    const given = searchParams.get("key") ?? (scheme === "Basic" ? atob(credential).replace(/^.*?:/, "") : credential);
    if (given !== token) return response.writeHead(401, { "www-authenticate": "Basic" }).end("Who are you?");
    if (pathname === "/greet.tgz") return response.end(await tarball());
    if (pathname === "/large") return response.setHeader("connection", "close").end(Buffer.alloc(LARGE_BYTES));
    if (pathname.endsWith("/info/refs")) return response.end(`${"1".repeat(40)}\trefs/heads/main\n`);
    if (pathname.startsWith("/@acme")) {
      const version = { name: "@acme/greet", version: "1.0.0", dist: { tarball: `https://${headers.host}/greet.tgz` } };
      return response.end(JSON.stringify({ "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } }));
    }
    const zipped = headers["accept-encoding"]?.includes("gzip");
    response.writeHead(200, {
      "content-type": "text/plain",
      "x-you": given,
      ...(zipped && { "content-encoding": "gzip" }),
    });
    return response.end(zipped ? gzipSync(`Hello ${given}\n`) : `Hello ${given}\n`);
  });
  const folder = mkdtempSync(join(tmpdir(), "deskhand-site-"));
  writeFileSync(join(folder, "authority.pem"), authority.certificate);
  const host = `api.test:${site.port}`;
  return {
    host,
    url: `https://${host}`,
    /** Lets a server find the site and trust it. */
    env: {
      NODE_OPTIONS: `--import ${new URL("test-domain.mjs", import.meta.url)}`,
      NODE_EXTRA_CA_CERTS: join(folder, "authority.pem"),
      NO_PROXY: "*",
      DESKHAND_PRIVATE_HOSTS: host,
    },
    close() {
      site.close();
      rmSync(folder, { recursive: true });
    },
  };
}
