import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

/** A real sshd on loopback, that admits one key as the current user. */
export interface SshHost {
  url(path: string): string;
  privateKey: string;
  /** Offers a command of that name to whoever logs in. */
  addCommand(name: string, script: string): Promise<void>;
  changeHostKey(): Promise<void>;
  close(): Promise<void>;
}

/** Writes a key pair, and returns its private half. */
export async function makeKey(path: string, passphrase = ""): Promise<string> {
  await rm(path, { force: true });
  await promisify(execFile)("ssh-keygen", ["-q", "-t", "ed25519", "-N", passphrase, "-f", path]);
  return readFile(path, "utf8");
}

export async function startSshHost(folder: string): Promise<SshHost> {
  await mkdir(join(folder, "bin"), { recursive: true });
  // As root, sshd insists on this folder, which only its system service makes.
  if (process.getuid?.() === 0) await mkdir("/run/sshd", { recursive: true });
  const [privateKey] = await Promise.all([makeKey(join(folder, "user")), makeKey(join(folder, "host"))]);
  const config = [
    `HostKey ${folder}/host`,
    `AuthorizedKeysFile ${folder}/user.pub`,
    "StrictModes no",
    "PasswordAuthentication no",
    "KbdInteractiveAuthentication no",
    "UsePAM yes",
    `SetEnv HOME=${folder} PATH=${folder}/bin:/usr/local/bin:/usr/bin:/bin`,
  ];
  await writeFile(join(folder, "config"), `${config.join("\n")}\n`);

  // One sshd for each connection, as inetd would start it: no port to guess, and nothing left running.
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    const args = ["-i", "-f", join(folder, "config"), "-E", join(folder, "log")];
    spawn("/usr/sbin/sshd", args, { stdio: [socket, socket, "ignore"], env: {} }).once("spawn", () => socket.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    url: (path) => `ssh://${userInfo().username}@127.0.0.1:${port}${path}`,
    privateKey,
    addCommand: (name, script) => writeFile(join(folder, "bin", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 }),
    changeHostKey: async () => void (await makeKey(join(folder, "host"))),
    close: async () => void (await once(server.close(), "close")),
  };
}
