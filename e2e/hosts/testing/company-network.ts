import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { join } from "node:path";
import { TLSSocket } from "node:tls";
import { findDebian, readAptSources } from "../../../orchestrator/src/host/programs/apt.ts";
import { run } from "../../../orchestrator/src/host/programs/command.ts";
import { ensureMicromamba } from "../../../orchestrator/src/host/programs/micromamba.ts";
import { issue, makeAuthority } from "../../../orchestrator/src/services/secrets/certificates.ts";
import { cache } from "./debian-root.ts";
import type { Machine } from "./machine.ts";

const MIRROR = "mirror.company.test";

/**
 * A network whose one way out is a proxy on its loopback, which wants a password and reaches only the company's mirror.
 * That has a private authority, wants a token for conda-forge, and gets its packages where this machine does.
 */
export class CompanyNetwork {
  readonly name = `deskhand-trial-${randomUUID().slice(0, 8)}`;
  readonly password = randomUUID();
  readonly token = randomUUID();
  /** The paths that the mirror served, all of them through the proxy. */
  readonly served: string[] = [];
  private readonly proxy = createServer((_, response) => response.writeHead(403).end());

  async create(): Promise<void> {
    await run(["ip", "netns", "add", this.name]);
    await run(["ip", "-netns", this.name, "link", "set", "lo", "up"]);
  }

  /** Sets a machine in this network up as its administrator would. It needs `socat`. */
  async admit(machine: Machine, suite: string): Promise<void> {
    const [authority, upstreams] = await Promise.all([makeAuthority("The company"), this.findUpstreams()]);
    const { certificate, key } = await issue(authority, MIRROR);
    // apt sends requests ahead, and Node answers those with 400 once unsent replies pass the high-water mark.
    const secure = { isServer: true, cert: certificate, key, highWaterMark: 2 ** 30 };
    const mirror = createServer({ keepAliveTimeout: 0 }, (request, response) => {
      this.serve(upstreams, request, response).catch((error) => response.writeHead(502).end(`${error}`));
    });
    const credentials = `staff:${this.password}`;
    this.proxy.on("connect", ({ url = "", headers }, client) => {
      client.on("error", () => {});
      if (url !== `${MIRROR}:443` || headers["proxy-authorization"] !== `Basic ${btoa(credentials)}`) {
        return client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
      }
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      mirror.emit("connection", new TLSSocket(client as Socket, secure));
    });
    await once(this.proxy.listen(join(machine.root, "proxy.sock")), "listening");
    const relay = "exec socat -d -d TCP-LISTEN:3128,bind=127.0.0.1,fork,backlog=128 UNIX-CONNECT:/proxy.sock";
    await machine.start(relay, { asRoot: true }).prints(/listening on/);

    await writeFile(join(machine.root, "usr/local/share/ca-certificates/company.crt"), authority.certificate);
    await machine.run(
      `update-ca-certificates && : > /etc/resolv.conf
      echo 'deb https://${MIRROR}/debian ${suite} main' > /etc/apt/sources.list
      echo 'deb https://${MIRROR}/security ${suite}-security main' >> /etc/apt/sources.list`,
      { asRoot: true },
    );
    await machine.run(`echo 'channel_alias: https://staff:${this.token}@${MIRROR}' > ~/.condarc`);
    const address = `http://${credentials}@127.0.0.1:3128`;
    Object.assign(machine.env, {
      HTTP_PROXY: address,
      HTTPS_PROXY: address,
      NO_PROXY: "localhost,127.0.0.1",
      npm_config_registry: `https://${MIRROR}/`,
      npm_config_replace_registry_host: "always",
    });
  }

  async remove(): Promise<void> {
    this.proxy.close();
    await run(["ip", "netns", "delete", this.name]);
  }

  /** From the start of a path on the mirror to the address that this machine's own tool would ask. */
  private async findUpstreams(): Promise<[string, string | undefined][]> {
    const { main, security } = await findDebian("/etc", await readAptSources("/etc"));
    const conda = /https:\S+\/conda-forge/.exec(await run([await ensureMicromamba(cache), "info"]))?.[0];
    const npm = (await run(["npm", "config", "get", "registry"], { cwd: "/" })).trim().replace(/\/$/, "");
    return [
      ["/debian/", main],
      ["/security/", security],
      ["/conda-forge/", conda],
      ["/", npm],
    ];
  }

  private async serve(upstreams: [string, string | undefined][], request: IncomingMessage, response: ServerResponse) {
    const { url = "", method = "", headers } = request;
    const [start = "", upstream] = upstreams.find(([each]) => url.startsWith(each)) ?? [];
    const lacksToken = start === "/conda-forge/" && headers.authorization !== `Basic ${btoa(`staff:${this.token}`)}`;
    if (!upstream || lacksToken || !["GET", "HEAD"].includes(method)) return void response.writeHead(403).end();
    const asked = { method, headers: { accept: headers.accept ?? "*/*" } };
    const reply = await fetch(`${upstream}/${url.slice(start.length)}`, asked);
    if (reply.ok) this.served.push(url);
    const body = Buffer.from(await reply.arrayBuffer());
    response.writeHead(reply.status, {
      "content-type": reply.headers.get("content-type") ?? "",
      "content-length": body.length,
    });
    response.end(body);
  }
}
