import { copyFile, mkdtemp, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { findProgram, isRoot, run, SYSTEM_PATH } from "../../../orchestrator/src/host/programs/command.ts";
import { ensureMicromamba } from "../../../orchestrator/src/host/programs/micromamba.ts";
import { CHECKOUT } from "../../testing/command.ts";
import { cache, ensureDebianRoot, TRIALS } from "./debian-root.ts";
import { Running } from "./running.ts";

export const USER = "ada";
export const PASSWORD = "open sesame";
export const CLONE = `/home/${USER}/deskhand`;
const AUTHORITIES = "/etc/ssl/certs/ca-certificates.crt";

/** The first process reads our pipe, so the machine ends with this process, however that ends. */
const BOOT = `set -e
mount --bind "$1" "$1" && cd "$1"
mount -t proc proc proc
mount --rbind /sys sys
mount --rbind /dev dev
mount -t tmpfs -o mode=1777 none dev/shm
mount -t tmpfs -o mode=755 none run
pivot_root . mnt && umount --lazy /mnt
mount --make-rshared /
hostname trial && echo 127.0.0.1 localhost trial > /etc/hosts
echo booted && exec tini -- cat`;

const SUDOERS = { none: "", password: `${USER} ALL=(ALL) ALL`, passwordless: `${USER} ALL=(ALL) NOPASSWD: ALL` };

export interface MachineOptions {
  suite?: string;
  /** From Debian. None of them starts a service. */
  packages?: string[];
  sudo?: keyof typeof SUDOERS;
  /** Settings of the clone, such as `core.autocrlf=true`. */
  gitConfig?: string[];
  /** The name of a network namespace to live in. Otherwise it shares the host's, and so reaches the same mirrors. */
  network?: string;
}

export interface CommandOptions {
  /** Otherwise it is run by the ordinary user, in the clone. */
  asRoot?: boolean;
  /** Gives it a terminal of 80 columns. All that it prints is then in `stdout`. */
  terminal?: boolean;
  env?: Record<string, string>;
}

/** A Debian system in mount and PID namespaces of its own, with Node, git, an ordinary user and a clone of HEAD. */
export class Machine {
  /** Given to every command. */
  readonly env: Record<string, string> = { NODE_EXTRA_CA_CERTS: AUTHORITIES, SSL_CERT_FILE: AUTHORITIES };
  private init: Running | undefined;

  /** @param root Where the host sees its files, except those under `/run`. */
  constructor(readonly root: string) {}

  async boot({ suite = "bookworm", packages = [], sudo = "none", gitConfig = [], network }: MachineOptions) {
    const { root } = this;
    await run(["cp", "-a", `${await ensureDebianRoot(suite, packages)}/.`, root]);
    const npm = dirname(dirname(await realpath(findProgram("npm") ?? "npm")));
    await run(["cp", "-r", npm, join(root, "usr/local/lib/npm")]);
    await copyFile(process.execPath, join(root, "usr/local/bin/node"));
    await copyFile(await ensureMicromamba(cache), join(root, "usr/local/bin/micromamba"));
    await copyFile("/etc/resolv.conf", join(root, "etc/resolv.conf"));
    await run(["cp", "-rL", "/usr/local/share/ca-certificates", join(root, "usr/local/share")]);
    const settings = gitConfig.map((setting) => `--config=${setting}`);
    await run(["git", "clone", "--quiet", "--depth=1", ...settings, `file://${CHECKOUT}`, join(root, CLONE)]);
    this.env.npm_config_registry = (await run(["npm", "config", "get", "registry"], { cwd: "/" })).trim();

    const namespaces = ["--mount", "--pid", "--uts", "--ipc", "--kill-child"];
    const inNetwork = network ? ["nsenter", `--net=/run/netns/${network}`] : [];
    this.init = new Running(["env", ...inNetwork, "unshare", ...namespaces, "sh", "-c", BOOT, "sh", root]);
    await this.init.prints(/booted/);
    await this.run(
      `for name in npm npx; do ln -s ../lib/npm/bin/$name-cli.js /usr/local/bin/$name; done
      update-ca-certificates
      useradd --shell /bin/bash ${USER} && echo '${USER}:${PASSWORD}' | chpasswd && chown -R ${USER}: ~${USER}
      echo '${SUDOERS[sudo]}' > /etc/sudoers.d/${USER}`,
      { asRoot: true },
    );
  }

  /** Starts a line of bash, with only the environment that is listed here. */
  start(line: string, { asRoot, terminal, env }: CommandOptions = {}): Running {
    const [user, home] = asRoot ? ["root", "/root"] : [USER, `/home/${USER}`];
    const PATH = asRoot ? SYSTEM_PATH : "/usr/local/bin:/usr/bin:/bin";
    const own = {
      PATH,
      HOME: home,
      USER: user,
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
      ...(terminal && { TERM: "xterm" }),
    };
    const variables = Object.entries({ ...own, ...this.env, ...env }).map(([name, value]) => `${name}=${value}`);
    const shell = terminal
      ? ["script", "--quiet", "--return", "--command", `stty cols 80 rows 24; ${line}`, "/dev/null"]
      : ["bash", "-e", "-o", "pipefail", "-c", line];
    return new Running([
      "nsenter",
      ...[`--target=${this.init?.pid}`, "--mount", "--pid", "--uts", "--ipc", "--net"],
      ...["setpriv", `--reuid=${user}`, `--regid=${user}`, "--init-groups"],
      ...["env", "--ignore-environment", `--chdir=${asRoot ? "/" : CLONE}`, ...variables, ...shell],
    ]);
  }

  /** Returns what a line printed on standard output, and fails if the line does. */
  async run(line: string, options?: CommandOptions): Promise<string> {
    const running = this.start(line, options);
    if ((await running.exited) !== 0) throw new Error(`${line} failed:\n${running.output.slice(-6000)}`);
    return running.stdout.trim();
  }

  /**
   * Starts the engine of the package `docker.io` at its usual socket, and puts the user in its group.
   * It gets an empty network namespace, so it never changes the firewall or the routes of the machine's.
   */
  async startSystemEngine(): Promise<Running> {
    await this.run(`usermod --append --groups docker ${USER}`, { asRoot: true });
    const engine = this.start("exec unshare --net dockerd", { asRoot: true });
    await engine.prints(/API listen on/);
    return engine;
  }

  async remove(): Promise<void> {
    if (this.init) {
      // Containers that are killed with their engine leave their control groups behind.
      const groups = await this.run("cat /proc/[0-9]*/cgroup || true", { asRoot: true }).catch(() => "");
      await this.init.stop("SIGKILL");
      for (const id of new Set(groups.match(/(?<=\/docker\/)\w{64}/g))) {
        await run(["find", "/sys/fs/cgroup", "-type", "d", "-path", `*/docker/${id}*`, "-delete"]);
      }
    }
    await run(["rm", "-rf", "--one-file-system", this.root]);
  }
}

export const test = base.extend<{ startMachine: (options?: MachineOptions) => Promise<Machine> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  startMachine: async ({}, use) => {
    expect(isRoot(), "A trial makes namespaces, so run it as root.").toBe(true);
    const machines: Machine[] = [];
    await use(async (options = {}) => {
      await run(["mkdir", "-p", TRIALS]);
      const machine = new Machine(await mkdtemp(join(TRIALS, "machine-")));
      machines.push(machine);
      await machine.boot(options);
      return machine;
    });
    for (const machine of machines) await machine.remove();
  },
});

export { expect };
