import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import type { RequestListener } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serveLoopback } from "../../orchestrator/src/services/web/testing/loopback.ts";
import { test as base } from "./fixtures.ts";

export interface Sites {
  /** For a server whose sandboxes are to reach these sites. */
  env: Record<string, string>;
  /** `NAME.site.test` with the port of plain HTTP, or of HTTPS. */
  plain(name: string): string;
  secure(name: string): string;
  /** What to answer, by path. Any other is answered with `Hello from NAME`. */
  pages: Record<string, string>;
  /** Each request so far, as `NAME/path`. */
  seen: string[];
  /** The name in each TLS handshake so far. */
  handshakes: string[];
  close(): Promise<void>;
}

/** Web sites on loopback, under every name in `site.test`, with a certificate from an authority of their own. */
export async function serveSites(): Promise<Sites> {
  const folder = mkdtempSync(join(tmpdir(), "deskhand-sites-"));
  const make = (name: string, extensions: string[], ...signer: string[]) => {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
    const content = ["-subj", `/CN=${name}`, "-days", "2", ...extensions.flatMap((each) => ["-addext", each])];
    execFileSync("openssl", ["req", "-x509", ...key, ...content, ...signer, "-out", `${name}.pem`], {
      cwd: folder,
      stdio: "pipe",
    });
  };
  make("authority", ["keyUsage=critical,keyCertSign"]);
  const leaf = ["subjectAltName=DNS:*.site.test", "basicConstraints=critical,CA:FALSE"];
  make("site", leaf, "-CA", "authority.pem", "-CAkey", "authority.key");

  const pages: Sites["pages"] = {};
  const seen: string[] = [];
  const handshakes: string[] = [];
  const answer: RequestListener = ({ headers, url = "" }, response) => {
    const [name] = (headers.host ?? "").split(".");
    const [path = ""] = url.split("?");
    seen.push(name + path);
    const page = pages[path] ?? `Hello from ${name}`;
    response.writeHead(page === "" ? 404 : 200, { "content-type": "text/html" }).end(page);
  };
  const plain = await serveLoopback(answer);
  const secure = createServer(
    {
      key: readFileSync(join(folder, "site.key")),
      cert: readFileSync(join(folder, "site.pem")),
      SNICallback(name, go) {
        handshakes.push(name);
        go(null);
      },
    },
    answer,
  );
  await once(secure.listen(0, "127.0.0.1"), "listening");
  const { port } = secure.address() as AddressInfo;

  return {
    env: {
      NODE_OPTIONS: `--import=${new URL("test-names.mjs", import.meta.url)}`,
      NODE_EXTRA_CA_CERTS: join(folder, "authority.pem"),
      DESKHAND_PRIVATE_HOSTS: `127.0.0.1:${plain.port},127.0.0.1:${port}`,
      HTTP_PROXY: "",
      HTTPS_PROXY: "",
    },
    plain: (name) => `${name}.site.test:${plain.port}`,
    secure: (name) => `${name}.site.test:${port}`,
    pages,
    seen,
    handshakes,
    async close() {
      secure.close().closeAllConnections();
      await plain.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export const test = base.extend<{ sites: Sites }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  async sites({}, use) {
    const sites = await serveSites();
    await use(sites);
    await sites.close();
  },
});
