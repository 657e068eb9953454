import { mkdirSync } from "node:fs";
import { run } from "../../orchestrator/src/host/programs/command.ts";
import { asRoot } from "../../orchestrator/src/host/programs/privileges.ts";
import { TestServer } from "./server.ts";

/** Runs a server whose data folder is a disk of 300 MB. */
export async function onSmallDisk(env: Record<string, string>, use: (server: TestServer) => Promise<void>) {
  const server = new TestServer(env);
  mkdirSync(server.home);
  const options = `size=300m,mode=0700,uid=${process.getuid?.()}`;
  await run(
    await asRoot("mount a small disk for a test", ["mount", "-t", "tmpfs", "-o", options, "tmpfs", server.home]),
  );
  try {
    await use(await server.start());
  } finally {
    await server.removeSandboxes();
    await run(await asRoot("unmount a test's disk", ["umount", "--lazy", server.home]));
    await server.dispose();
  }
}
