import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, test } from "./testing/fixtures.ts";
import { serveRegistry } from "./testing/registry.ts";

const DOCKERFILE = `ARG REGISTRY
FROM \${REGISTRY}/busybox
ARG SITE
RUN mkdir /www && wget -O /www/stock "http://$SITE/at-build"
`;

const compose = (registry: string, site: string) => `services:
  api:
    build: { context: ., args: { REGISTRY: "${registry}", SITE: "${site}" } }
    command: httpd -f -p 8000 -h /www
    healthcheck: { test: "wget -qO- http://localhost:8000/stock", interval: 1s, retries: 60 }
  web:
    image: ${registry}/busybox
    depends_on: { api: { condition: service_healthy } }
    ports: ["8080:80"]
    command:
      - sh
      - -ec
      - |
        mkdir /www; cd /www
        { echo '<h1>Stock</h1>'; wget -qO- http://api:8000/stock; wget -qO- http://${site}/at-run; } > index.html
        exec httpd -f -p 80
`;

/** No public registry is in reach, so the image is made of the Debian package, and comes back from the test's own. */
const startup = (registry: string) => `set -eu
npm install --no-audit --no-fund ms@2
sudo apt-get update && sudo apt install -y -qq busybox-static
mkdir -p /tmp/root/bin && cp /usr/bin/busybox /tmp/root/bin
for name in sh mkdir wget httpd cat; do ln -sf busybox /tmp/root/bin/$name; done
tar -C /tmp/root -c . | docker import - ${registry}/busybox
docker push ${registry}/busybox
docker rmi ${registry}/busybox
docker compose --progress plain up --detach --wait || { docker compose logs; exit 1; }
curl -sSf --retry 30 --retry-all-errors --retry-delay 1 localhost:8080
firefox http://localhost:8080
`;

test(
  "a startup script installs packages and brings up a compose file, all through the gateway",
  {
    tag: "@long",
  },
  async ({ startServer }, info) => {
    mkdirSync(info.outputDir, { recursive: true });
    const registry = await serveRegistry(info.outputDir);
    // To a container, 127.0.0.1 is itself.
    const web = createServer((request, response) => response.end(`<p>Fetched ${request.url}</p>`)).listen(
      0,
      "127.0.0.2",
    );
    await once(web, "listening");
    const site = `127.0.0.2:${(web.address() as AddressInfo).port}`;
    try {
      const allowedHosts = [registry.host, site];
      const server = await startServer({
        DESKHAND_PRIVATE_HOSTS: allowedHosts.join(),
        NODE_EXTRA_CA_CERTS: registry.authorities,
        NO_PROXY: [process.env.NO_PROXY, registry.host].filter(Boolean).join(),
      });
      const upstream = server.upstream({ Dockerfile: DOCKERFILE, "compose.yaml": compose(registry.host, site) });
      upstream.commit("helix-specs", { ".helix/startup.sh": startup(registry.host) });
      const project = await server.addProject({ upstream, settings: { allowedHosts } });
      const task = await server.startTask('@tool startup_status {"wait_seconds": 400}\n@tool browser_read {}', {
        project,
      });

      await test.step("the script installs from npm and Debian, and Firefox shows both services' work", async () => {
        const { sandbox } = await task.until((now) => !["running", undefined].includes(now.sandbox.startup?.state));
        expect(sandbox.startup, sandbox.startup?.tail).toMatchObject({ state: "succeeded" });
        await task.entry(
          (entry) => entry.kind === "tool" && /Stock.*Fetched \/at-build.*Fetched \/at-run/s.test(entry.text),
        );
        await server.cli(["task", "screenshot", task.id, info.outputPath("compose.png")]);
        expect(await task.sh(`node -p 'require("ms")("1m") + " ms"'`)).toBe("60000 ms\n");
        expect(registry.seen).toContainEqual(expect.stringMatching(/^GET \/v2\/busybox\/blobs\/sha256:/));
      });

      await test.step("docker build and docker run use the gateway, and reach the sandbox's own servers", async () => {
        const built = `docker build -q --no-cache -t stock --build-arg REGISTRY=${registry.host} --build-arg SITE=${site} .`;
        expect(await task.sh(`${built} > /dev/null && docker run --rm stock cat /www/stock`)).toContain("/at-build");
        expect(await task.sh("docker run --rm stock wget -qO- http://host.docker.internal:8080")).toContain("Stock");
        expect(await task.sh("docker run --rm stock wget -qO- http://api:8000 2>&1; true")).toContain("502");
        expect(await task.sh("docker-compose ps --services | sort")).toBe("api\nweb\n");
      });

      await test.step("a project that turns strict loses Docker at its next start, and keeps its files and packages", async () => {
        upstream.commit("helix-specs", { ".helix/startup.sh": "true\n" });
        const before = await task.settled();
        await server.json("project", "set", project.name, "profile=strict");
        await task.act("sleep");
        await task.until(({ sandbox }) => sandbox.state === "sleeping");
        await task.act("resume");
        expect((await task.running()).sandbox.runtimeId).not.toBe(before.sandbox.runtimeId);
        const refusal = /strict profile.*project's settings choose it.*Settings → Sandbox/s;
        expect(await task.sh("docker ps 2>&1; true")).toMatch(refusal);
        expect(await task.sh("curl -s --unix-socket /run/user/1000/docker.sock localhost/_ping")).toMatch(refusal);
        expect(await task.sh("ls node_modules")).toBe("ms\n");
        await expect.poll(() => task.sh("busybox echo back || cat /var/log/apt-restore.log")).toBe("back\n");
      });
    } finally {
      registry.close();
      web.close().closeAllConnections();
    }
  },
);

test("a spare has its project's profile, and any client of Docker's API starts the daemon", {
  tag: "@long",
}, async ({ startServer }) => {
  // Every engine has this second name for runc.
  const server = await startServer({ DESKHAND_SPARES: "1", DESKHAND_OCI_RUNTIME: "io.containerd.runc.v2" });
  const confinement = "{{.HostConfig.Runtime}}, {{len .HostConfig.Devices}} devices";
  const strictSpare = await server.spare((await server.addProject({ settings: { profile: "strict" } })).id);
  expect(await server.docker("inspect", "-f", confinement, strictSpare)).toBe("io.containerd.runc.v2, 0 devices");

  const project = await server.addProject();
  const spare = await server.spare(project.id);
  const nested = await server.startTask("Hello", { project });
  expect((await nested.running()).sandbox.runtimeId).toBe(spare);
  expect(await server.docker("inspect", "-f", confinement, spare)).toBe("io.containerd.runc.v2, 2 devices");
  expect(await nested.sh("pgrep -c dockerd; true")).toBe("0\n");
  expect(await nested.sh("curl -s --unix-socket /run/user/1000/docker.sock localhost/_ping")).toBe("OK");
  expect(await nested.sh("docker ps --quiet && pgrep -c dockerd")).toBe("1\n");
});

test("doctor starts a real nested container, and names an OCI runtime that the engine lacks", {
  tag: "@long",
}, async ({ deskhand }) => {
  const since = String(Date.now() / 1000);
  const { checks } = await deskhand.json("doctor");
  expect(checks).toContainEqual(expect.objectContaining({ name: "profile", detail: expect.stringMatching(/^nested/) }));
  const probes = ["--filter", "label=deskhand.probe", "--filter", "event=die", "--until", String(Date.now() / 1000)];
  expect(await deskhand.docker("events", "--since", since, ...probes)).toContain("exitCode=0");

  const refused = await deskhand.cli(["doctor"], { env: { DESKHAND_OCI_RUNTIME: "no-such-runtime" } });
  expect(refused.code).toBe(1);
  expect(refused.stderr).toMatch(/no OCI runtime named no-such-runtime, only .*runc.*daemon\.json/);
});
