import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { run, SYSTEM_PATH } from "../../../orchestrator/src/host/programs/command.ts";
import { installPackages, missingPackages } from "../../../orchestrator/src/host/programs/system-packages.ts";
import { freePort } from "../../testing/free-port.ts";
import { ensureDebianRoot, TRIALS } from "./debian-root.ts";
import { ensureEngineDisk, makeDisk } from "./engine-disk.ts";

const PROGRAMS = {
  "qemu-system-x86_64": "qemu-system-x86",
  "qemu-img": "qemu-utils",
  mke2fs: "e2fsprogs",
  ssh: "openssh-client",
};
const PACKAGES = "linux-image-cloud-amd64 systemd-sysv dbus apparmor docker.io docker-cli openssh-server".split(" ");

/** systemd takes all that the guest needs from here, so its root is as Debian made it. */
const KERNEL_OPTIONS = [
  "root=/dev/vda rw console=ttyS0 mitigations=off net.ifnames=0 systemd.firstboot=off",
  "systemd.default_timeout_start_sec=infinity systemd.default_device_timeout_sec=infinity",
  "systemd.mount-extra=/dev/vdb:/var/lib/docker:ext4",
  "ip=10.0.2.15:::255.255.255.0:guest:eth0:off",
  "systemd.wants=systemd-network-generator.service systemd.wants=systemd-networkd.service",
];

/** Debian 13 with its own kernel, systemd, AppArmor and Docker, in an emulated machine that reaches no network. */
export class Guest {
  private qemu: ChildProcess | undefined;
  private port = 0;

  private constructor(
    private readonly root: string,
    readonly folder: string,
  ) {}

  /** Lends a guest that has not been booted, whose engine has the desktop's base image. */
  static async lend(use: (guest: Guest) => Promise<void>): Promise<void> {
    await installPackages(missingPackages(PROGRAMS), console.error);
    const root = await ensureDebianRoot("trixie", PACKAGES);
    const images = await ensureEngineDisk();
    const folder = await mkdtemp(join(TRIALS, "guest-"));
    const guest = new Guest(root, folder);
    try {
      await makeDisk(root, join(folder, "root"));
      await run(["qemu-img", "create", "-f", "qcow2", "-b", images, "-F", "raw", join(folder, "engine")]);
      await run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", join(folder, "key")]);
      await use(guest);
    } finally {
      if (guest.qemu?.kill("SIGKILL")) await once(guest.qemu, "exit");
      await rm(folder, { recursive: true });
    }
  }

  /** Its engine's socket, forwarded by SSH as the manual says. */
  get dockerHost(): string {
    return `unix://${this.folder}/docker.sock`;
  }

  /** Shuts it down first if it is running. The disks keep what was written. */
  async boot(...kernelOptions: string[]): Promise<void> {
    const { root, folder } = this;
    if (this.qemu) await Promise.all([once(this.qemu, "exit"), this.run("systemctl poweroff").catch(() => {})]);
    this.port = await freePort();
    const key = await readFile(join(folder, "key.pub"), "base64");
    const options = [
      ["-accel", "tcg", "-cpu", "max", "-smp", "2", "-m", "4G", "-nodefaults", "-display", "none"],
      ["-kernel", join(root, "vmlinuz"), "-initrd", join(root, "initrd.img"), "-serial", "file:console.log"],
      ["-append", [...KERNEL_OPTIONS, ...kernelOptions].join(" ")],
      ["-smbios", `type=11,value=io.systemd.credential.binary:ssh.authorized_keys.root=${key}`],
      ["-drive", "file=root,format=raw,if=virtio,cache=unsafe", "-drive", "file=engine,if=virtio,cache=unsafe"],
      ["-nic", `user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:${this.port}-:22`],
    ];
    // It ends with this process, however that ends.
    this.qemu = spawn("setpriv", ["--pdeathsig=KILL", "qemu-system-x86_64", ...options.flat()], {
      cwd: folder,
      env: { PATH: SYSTEM_PATH },
      stdio: ["ignore", "inherit", "inherit"],
    });
    const consoleLog = () => readFile(join(folder, "console.log"), "utf8").catch(() => "");
    await expect.poll(consoleLog, { timeout: 20 * 60_000 }).toContain("login:");
    // This connection stays in the background until the guest ends, and the later ones share it.
    const forward = ["-L", `${folder}/docker.sock:/run/docker.sock`, "-o", "StreamLocalBindUnlink=yes"];
    await expect(() => this.ssh([...forward, "-M", "-o", "ControlPersist=yes"], "docker info")).toPass();
  }

  /** Runs a script as root, and returns what it printed. */
  async run(script: string): Promise<string> {
    return (await this.ssh([], `set -e\n${script}`)).trim();
  }

  private ssh(options: string[], script: string): Promise<string> {
    const trust = ["-o", "StrictHostKeyChecking=accept-new", "-o", "UserKnownHostsFile=known", "-o", "BatchMode=yes"];
    const own = ["-F", "none", "-i", "key", "-S", "ssh.sock", "-p", `${this.port}`, ...trust];
    return run(["ssh", ...own, ...options, "root@127.0.0.1", script], { cwd: this.folder, env: { PATH: SYSTEM_PATH } });
  }
}
