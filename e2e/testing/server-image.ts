import { randomInt } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { CHECKOUT, copyCheckout, sh } from "./command.ts";

/** What the compose file relies on in the official Postgres image. */
const POSTGRES_ENTRY = `#!/bin/sh -e
data=/var/lib/postgresql/data
if [ ! -e $data ]; then
  initdb -D $data -U "$POSTGRES_USER" --pwfile "$POSTGRES_PASSWORD_FILE" $POSTGRES_INITDB_ARGS
  echo "host all all all scram-sha-256" >> $data/pg_hba.conf
  echo "create database $POSTGRES_USER" | postgres --single -D $data postgres
fi
exec "$@" -D $data -h '*' -k /tmp
`;

interface Build {
  folder: string;
  /** `NAME` begins the names of all that is made in the engine. */
  env: { DOCKER_HOST: string; DOCKER_BUILDKIT: "0"; NAME: string };
  /** The desktop image, and the folder of Postgres's programs, of which the stand-ins are made. */
  image: string;
  postgres: string;
}

/** A clone in which deploy/Dockerfile builds with no container registry, given these arguments and the host's network. */
export async function prepareServerBuild(build: Build, later: (undo: () => unknown) => void) {
  const { folder, env } = build;
  const checkout = join(folder, "checkout");
  await copyCheckout(checkout);
  await copyBuilt(checkout);
  later(() => sh(folder, 'docker rm --force "$NAME-relay"; docker rmi --force "$NAME"-{server,postgres,node}', env));
  const hosts = await buildStandIns({ ...build, folder: join(folder, "stand-ins") });
  later(await serveRegistries(join(folder, "proxy"), hosts));
  const port = randomInt(20_000, 25_000);
  const relay = `socat TCP-LISTEN:${port},bind=127.0.0.1,fork,backlog=128 UNIX-CONNECT:/folder/proxy`;
  const options = '--rm --detach --network host --volume "$PWD:/folder" --name "$NAME-relay"';
  await sh(folder, `docker run ${options} "$NAME-node" ${relay}`, env);
  const proxy = `http://127.0.0.1:${port}`;
  return { checkout, args: { NODE_IMAGE: `${env.NAME}-node`, http_proxy: proxy, https_proxy: proxy } };
}

/** Turbo's cache of the present code, which a worktree keeps in its main checkout. */
async function copyBuilt(to: string): Promise<void> {
  const cache = join(await sh(CHECKOUT, "git rev-parse --path-format=absolute --git-common-dir"), "../.turbo/cache");
  const { tasks }: { tasks: { hash: string }[] } = JSON.parse(await sh(CHECKOUT, "npx turbo run build --dry=json"));
  const filter = (path: string) => path === cache || tasks.some(({ hash }) => path.includes(hash));
  cpSync(cache, join(to, ".turbo/cache"), { recursive: true, filter });
}

/** Stand-ins for the two images that come from a registry: Debian with Node, and Postgres. */
async function buildStandIns({ folder, env, image, postgres }: Build): Promise<string[]> {
  mkdirSync(folder);
  const authorities = process.env.NODE_EXTRA_CA_CERTS;
  if (authorities && existsSync(authorities)) cpSync(authorities, join(folder, "extra.pem"), { dereference: true });
  else writeFileSync(join(folder, "extra.pem"), "");
  writeFileSync(join(folder, "entry"), POSTGRES_ENTRY, { mode: 0o755 });
  const archive = await sh(folder, "apt-get indextargets --format '$(REPO_URI)' | grep -v security | sed -n 1p");
  const registry = await sh(folder, "npm config get registry");
  const keyring = "/usr/share/keyrings/debian-archive-keyring.gpg";
  const dockerfile = `FROM ${image} AS node
USER root
COPY extra.pem /extra.pem
ENV PATH=/opt/tools/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin NODE_EXTRA_CA_CERTS=/extra.pem npm_config_registry=${registry}
RUN rm -f /etc/apt/sources.list.d/* && echo "deb [signed-by=${keyring}] ${archive} trixie main" > /etc/apt/sources.list
ENTRYPOINT []

FROM node AS postgres
ADD postgres.tar /
COPY entry /entry
RUN install -d -o 1000 /var/lib/postgresql
ENV PATH=${postgres}/bin:/usr/bin:/bin
ENTRYPOINT ["setpriv", "--reuid=1000", "--regid=1000", "--clear-groups", "/entry"]
`;
  writeFileSync(join(folder, "Dockerfile"), dockerfile);
  await sh(folder, `tar -cf postgres.tar -C / '${postgres.slice(1)}'`);
  for (const target of ["node", "postgres"])
    await sh(folder, `docker build --quiet --network none --target ${target} --tag "$NAME-${target}" .`, env);
  return [archive, registry].map((address) => new URL(address).hostname);
}

/** The test engine has no network, so a build reaches this machine's package registries, and only those, through this. */
async function serveRegistries(socket: string, hosts: string[]): Promise<() => void> {
  const proxy = createServer((incoming, response) => {
    const url = new URL(incoming.url ?? "");
    if (!hosts.includes(url.hostname)) return response.writeHead(403).end();
    request(url, { headers: incoming.headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
    )
      .on("error", () => response.destroy())
      .end();
  });
  proxy.on("connect", ({ url = "" }, client) => {
    const [host = "", port] = url.split(":");
    client.on("error", () => {});
    if (!hosts.includes(host)) return client.destroy();
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(client, connect(Number(port), host), client, () => {});
  });
  await once(proxy.listen(socket), "listening");
  return () => void proxy.close().closeAllConnections();
}
