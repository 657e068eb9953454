import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Checkout, type Notify, saidBy } from "./checkout.ts";
import { asTransferError } from "./transfer.ts";

export async function pullLargeFiles(checkout: Checkout, label: string, notify: Notify): Promise<void> {
  const attributes = await checkout.ask(["grep", "--cached", "-l", "filter=lfs", "--", ":(glob)**/.gitattributes"]);
  if (attributes === null) return;
  // Outranks an address in the repository's `.lfsconfig`, which only the orchestrator can reach.
  for (const key of ["lfs.url", "lfs.pushurl"]) await checkout.git(["config", key, `${checkout.url}/info/lfs`]);
  try {
    // The hooks are what uploads large files when the agent pushes by itself.
    const hooks = await checkout.gitFolder();
    await checkout.git(["lfs", "install", "--local"], { config: [`core.hooksPath=${join(hooks, "hooks")}`] });
    await checkout.git(["lfs", "pull"]);
  } catch (error) {
    notify("warning", `Some Git LFS files of ${label} could not be fetched, and are only pointers. ${saidBy(error)}`);
  }
}

export async function pushLargeFiles(checkout: Checkout, commit: string): Promise<void> {
  if (!existsSync(join(checkout.folder, ".git", "lfs", "objects"))) return;
  const config = [`lfs.pushurl=${checkout.url}/info/lfs`];
  await checkout.git(["lfs", "push", "origin", commit], { config }).catch(asTransferError);
}
