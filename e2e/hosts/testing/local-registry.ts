import { existsSync } from "node:fs";
import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { installPackages, missingPackages } from "../../../orchestrator/src/host/programs/system-packages.ts";
import { REGISTRY_IMAGES } from "../../../orchestrator/src/host/setup/image-base.ts";
import { makeDebian, TRIALS } from "./debian-root.ts";
import { type Machine, USER } from "./machine.ts";
import type { Running } from "./running.ts";

const REGISTRY = "127.0.0.1:5000";

/** The tools that make Debian's official slim images, and the source that such an image keeps. */
const SLIM = `set -e
cd "$1" && date +%s > debuerreotype-epoch
debuerreotype-minimizing-config "$1"
debuerreotype-slimify "$1"
rm debuerreotype-epoch etc/apt/sources.list etc/apt/apt.conf.d/99mmdebstrap
printf 'Types: deb\\nURIs: http://default.invalid/debian\\nSuites: trixie\\nComponents: main\\n' > etc/apt/sources.list.d/debian.sources`;

const FILL = `cd /tmp
docker import --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' --change 'CMD ["bash"]' slim.tar "$SYSTEM"
tar --append --file slim.tar --directory /usr/local --transform s,^,usr/, bin/micromamba
docker import --change 'ENV PATH=/usr/bin MAMBA_ROOT_PREFIX=/opt/conda' --change 'USER 57439' slim.tar "$PROGRAMS"
for image in "$SYSTEM" "$PROGRAMS"; do docker push "$image" && docker rmi "$image"; done
rm slim.tar`;

/**
 * Starts the machine's engine, with the containerd store, and a registry in place of Docker Hub. That holds stand-ins for
 * the images that the recipe starts from. The machine needs `docker-registry`, and a network namespace of its own.
 */
export async function startEngineWithRegistry(machine: Machine): Promise<Running> {
  const asRoot = true;
  const storage = { filesystem: { rootdirectory: "/var/lib/docker-registry" } };
  const settings = { features: { "containerd-snapshotter": true }, "registry-mirrors": [`http://${REGISTRY}`] };
  await mkdir(join(machine.root, "etc/docker"), { recursive: true });
  await writeFile(join(machine.root, "etc/docker/daemon.json"), JSON.stringify(settings));
  await writeFile(
    join(machine.root, "etc/docker/registry/config.yml"),
    JSON.stringify({ version: "0.1", storage, http: { addr: REGISTRY } }),
  );
  const registry = machine.start("exec docker-registry serve /etc/docker/registry/config.yml", { asRoot });
  await registry.prints(/listening on/);
  await machine.run(`usermod --append --groups docker ${USER}`, { asRoot });
  await machine.start("exec dockerd", { asRoot }).prints(/API listen on/);

  await copyFile(await ensureSlimDebian(), join(machine.root, "tmp/slim.tar"));
  const { system, programs } = REGISTRY_IMAGES;
  const env = { SYSTEM: `${REGISTRY}/library/${system}`, PROGRAMS: `${REGISTRY}/${programs}` };
  await machine.run(FILL, { asRoot, env });
  return registry;
}

async function ensureSlimDebian(): Promise<string> {
  const file = join(TRIALS, "trixie-slim.tar");
  if (existsSync(file)) return file;
  await installPackages(missingPackages({ "debuerreotype-slimify": "debuerreotype" }), console.error);
  await makeDebian("trixie", file, ["--format=tar", `--customize-hook=${SLIM}`]);
  return file;
}
