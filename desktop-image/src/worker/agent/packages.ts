import { spawn } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { type AgentDescriptor, packagesOf } from "@deskhand/protocol";
import { outwardUrl } from "@deskhand/protocol/link";
import { download } from "../link/ask.ts";

/** On the home volume, so it outlasts sleep and restarts, and in no folder that a checkpoint takes. */
const FOLDER = ".cache/deskhand/agent";

/** Gives the agent's `node_modules`, fetching it from the server unless this volume has it. */
export async function fetchPackages(agent: AgentDescriptor, home: string): Promise<string> {
  const packages = packagesOf(agent);
  const root = join(home, FOLDER);
  const modules = join(root, hash("sha256", packages.join(" ")).slice(0, 12), "node_modules");
  if (packages.length === 0 || existsSync(modules)) return modules;

  // Whatever is there is another agent, another version or half of a transfer.
  await rm(root, { recursive: true, force: true });
  const draft = `${modules}.arriving`;
  await mkdir(draft, { recursive: true });
  await unpack(await download(`${outwardUrl("agent")}/${agent.name}/${process.arch}`), draft);
  await rename(draft, modules);
  return modules;
}

async function unpack(archive: IncomingMessage, folder: string): Promise<void> {
  // `--ignore-zeros` makes it read to the very end, so that its input is not closed under the last write.
  const tar = spawn("/usr/bin/tar", ["--extract", "--ignore-zeros", "--blocking-factor=512", "--read-full-records"], {
    cwd: folder,
  });
  const [sent, complaint] = await Promise.allSettled([
    pipeline(archive, tar.stdin),
    text(tar.stderr),
    once(tar, "close"),
  ]);
  if (tar.exitCode !== 0)
    throw new Error(
      `Its files could not be unpacked. ${complaint.status === "fulfilled" ? complaint.value.trim() : ""}`,
    );
  if (sent.status === "rejected") throw sent.reason;
}
