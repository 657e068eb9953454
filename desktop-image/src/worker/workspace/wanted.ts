import { existsSync } from "node:fs";
import { rename, rmdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { allOf } from "@deskhand/protocol/link";
import { succeeds } from "../../shared/failures.ts";
import { throughOutage } from "../../shared/waiting.ts";
import { type Checkout, type Notify, saidBy } from "./checkout.ts";
import { damageOf } from "./damage.ts";
import { mend, type Part } from "./mend.ts";
import { removeTrees } from "./owner.ts";
import { isServerFault, TransferError } from "./transfer.ts";
import { clearLocks, type VolumeState } from "./volume.ts";

/** A checkout that a volume should have. */
export interface Wanted {
  checkout: Checkout;
  /** Its upstream address. */
  url: string;
  clone(place: Checkout): Promise<void>;
  /** Brings one that holds no work up to what `clone` would make. */
  move(): Promise<void>;
}

interface Volume {
  home: string;
  state: VolumeState | null;
  /** Set when the checkouts are a spare's or an environment's. */
  ground: VolumeState | null;
  restore(part: Part): Promise<unknown>;
  notify: Notify;
  onMended(text: string): void;
}

/** Makes the checkouts that are missing, moves the ground's, and mends the damaged. Returns their addresses, by folder. */
export async function checkOutAll(wanted: Wanted[], volume: Volume): Promise<VolumeState["sources"]> {
  const { home, state, ground, restore, notify } = volume;
  const sources = { ...state?.sources };
  const nameOf = (folder: string) => `~/${relative(home, folder)}`;

  async function setAside(folder: string): Promise<void> {
    // An empty folder holds nothing to keep.
    if (await succeeds(rmdir(folder))) return;
    const aside = `${folder}.old-${Date.now()}`;
    await rename(folder, aside);
    notify("info", `${nameOf(folder)} was not the right checkout, and was moved to ${nameOf(aside)}.`);
  }

  async function tryToMove({ checkout, move }: Wanted): Promise<boolean> {
    try {
      await throughOutage(move, (error) => error instanceof TransferError);
      return true;
    } catch (error) {
      notify(
        "info",
        `The prepared ${nameOf(checkout.folder)} could not be used, so it is cloned anew. ${saidBy(error)}`,
      );
      return false;
    }
  }

  async function ensure(one: Wanted): Promise<void> {
    const { checkout, url } = one;
    const { folder } = checkout;
    const key = relative(home, folder);
    const clone = (place: Checkout) => throughOutage(() => one.clone(place), isServerFault);
    const what = damageOf(folder);
    if (ground) {
      if (what || ground.sources[key] !== url || !(await tryToMove(one))) {
        if (existsSync(folder)) await removeTrees(folder);
        await clone(checkout);
      }
    } else if (what && sources[key] === url) {
      const aside = await mend(checkout, { home, clone, restore });
      const moved = aside ? ` What stood in the way was moved to ${nameOf(aside)}.` : "";
      const text = `${nameOf(folder)} ${what}, so what it lacked was restored from the last checkpoint.${moved}`;
      notify("info", text);
      volume.onMended(text);
    } else if (existsSync(join(folder, ".git")) && (sources[key] ?? url) === url) {
      await clearLocks(join(folder, ".git"));
    } else {
      if (existsSync(folder)) await setAside(folder);
      await clone(checkout);
    }
    sources[key] = url;
  }

  await allOf(wanted.map(ensure));
  const detached = Object.keys(ground?.sources ?? {}).filter((key) => !(key in sources));
  if (detached.length > 0) await removeTrees(...detached.map((key) => join(home, key)));
  return sources;
}

/** For checkouts whose work has been taken out. */
export async function recloneAll(wanted: Wanted[]): Promise<void> {
  async function reclone({ checkout, move }: Wanted): Promise<void> {
    try {
      await throughOutage(move, (error) => error instanceof TransferError);
    } catch (error) {
      // A repository with no commit yet has nothing to stand on.
      if (await checkout.git(["for-each-ref", "--count=1", "refs/remotes/origin"])) throw error;
    }
  }
  await allOf(wanted.map(reclone));
}
