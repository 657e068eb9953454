import { type Machine, USER } from "./machine.ts";
import type { Running } from "./running.ts";

const RUNTIME_FOLDER = "/run/user/1000";
export const ROOTLESS_ENGINE = `unix://${RUNTIME_FOLDER}/docker.sock`;
/** The machine's loopback, as a rootless engine and its containers see it. */
const LOOPBACK = "10.0.2.2";

/** conda-forge's Podman, run by the user, with Docker's API on a socket. */
export async function startPodman(machine: Machine): Promise<{ podman: Running; DOCKER_HOST: string }> {
  const DOCKER_HOST = "unix:///tmp/podman.sock";
  await machine.run("micromamba create --yes --quiet --prefix ~/podman --channel conda-forge podman libsqlite");
  const podman = machine.start(
    `PATH=~/podman/bin:$PATH exec podman --log-level info system service --time 0 ${DOCKER_HOST}`,
  );
  await podman.prints(/API service listening/);
  return { podman, DOCKER_HOST };
}

/** The user's own engine, with the machine's registry and proxy. With no systemd, it has no control groups. */
export async function startRootlessEngine(machine: Machine, proxyPassword: string): Promise<void> {
  // What udev and logind would do. The nodes are new ones, and only the machine sees them.
  const prepare = `mknod -m 666 /run/tun c 10 200 && mount --bind /run/tun /dev/net/tun
    mknod -m 666 /run/fuse c 10 229 && mount --bind /run/fuse /dev/fuse
    install -d -o ${USER} -m 700 ${RUNTIME_FOLDER}`;
  await machine.run(prepare, { asRoot: true });
  const config = { proxies: { default: { httpsProxy: `http://staff:${proxyPassword}@${LOOPBACK}:3128` } } };
  await machine.run(`mkdir -p ~/.docker && echo '${JSON.stringify(config)}' > ~/.docker/config.json`);
  const registry = `--registry-mirror http://${LOOPBACK}:5000 --insecure-registry ${LOOPBACK}:5000`;
  const env = {
    XDG_RUNTIME_DIR: RUNTIME_FOLDER,
    DOCKERD_ROOTLESS_ROOTLESSKIT_DISABLE_HOST_LOOPBACK: "false",
    NO_PROXY: "*",
  };
  const start = `PATH=$PATH:/usr/sbin exec /usr/share/docker.io/contrib/dockerd-rootless.sh --feature containerd-snapshotter=false ${registry}`;
  await machine.start(start, { env }).prints(/API listen on/);
}

/** Gives the engine a tiny image that was made years ago. */
export async function loadOldImage(machine: Machine, tag: string): Promise<void> {
  const config = {
    os: "linux",
    architecture: "%s",
    created: "2020-01-01T00:00:00Z",
    rootfs: { type: "layers", diff_ids: ["sha256:%.64s"] },
  };
  const manifest = [{ Config: "config.json", RepoTags: [tag], Layers: ["layer.tar"] }];
  await machine.run(`cd $(mktemp -d) && echo ${tag} > name && tar -cf layer.tar name
    printf '${JSON.stringify(config)}' $(dpkg --print-architecture) "$(sha256sum layer.tar)" > config.json
    echo '${JSON.stringify(manifest)}' > manifest.json && tar -c *.json layer.tar | docker load`);
}
