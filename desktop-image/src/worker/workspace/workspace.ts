import { existsSync } from "node:fs";
import { mkdir, rename, rm, rmdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { type Assignment, allOf, type DeskEvent, outwardUrl } from "@deskhand/protocol/link";
import pLimit from "p-limit";
import { succeeds } from "../../shared/failures.ts";
import { throughOutage } from "../../shared/waiting.ts";
import { type Checkout, type Notify, openCheckout, saidBy } from "./checkout.ts";
import { cloneRepository } from "./clone.ts";
import { cloneSpecs, pullPlan, pushPlan } from "./plan.ts";
import { writeProjectFiles } from "./project-files.ts";
import { pointNewSubmodules } from "./submodules.ts";
import { isServerFault, TransferError } from "./transfer.ts";
import { clearLocks, configureGit, markBegun, readState, type VolumeState, wasBegun, writeState } from "./volume.ts";
import { catchUp, hasChanges, pushWork } from "./work.ts";

export interface Workspace {
  /** The primary checkout, or the scratch folder. */
  directory: string;
  /** `restore` is called once in the life of a volume, on fresh clones. */
  prepare(restore: () => Promise<void>): Promise<void>;
  /** Takes in what changed outside. Returns notes for the agent. */
  beforeTurn(): Promise<string[]>;
  /** Pushes the plan and what is committed. Throws only when the orchestrator cannot be reached. */
  publish(): Promise<{ changed: boolean }>;
}

export interface WorkspaceOptions {
  assignment: Pick<Assignment, "author" | "repositories" | "branch" | "planFolder" | "files">;
  home: string;
  emit: (event: DeskEvent) => unknown;
  gitUrl?: string;
}

export function createWorkspace({ assignment, home, emit, gitUrl = outwardUrl("git") }: WorkspaceOptions): Workspace {
  const { branch, planFolder } = assignment;
  const open = (folder: string, name: string) =>
    openCheckout(join(home, folder), `${gitUrl}/${encodeURIComponent(name)}.git`, home);
  const repositories = assignment.repositories.map((repository) => ({
    ...repository,
    checkout: open(join("repos", repository.name), repository.name),
  }));
  const primary = repositories.find((repository) => repository.primary) ?? repositories[0];
  const specs = primary && open("specs", primary.name);
  const directory = primary?.checkout.folder ?? join(home, "scratch");

  const said = new Set<string>();
  const notify: Notify = (level, text) => {
    if (!said.has(text)) emit({ type: "notice", level, text });
    said.add(text);
  };
  const editedPlanFiles = new Set<string>();
  const oneAtATime = pLimit(1);

  /** A checkout that the agent broke must not hold up the others, or the turn. */
  async function unlessBroken<T>(checkout: Checkout, fallback: T, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof TransferError) throw error;
      notify("warning", `Git failed in ~/${relative(home, checkout.folder)}. ${saidBy(error)}`);
      return fallback;
    }
  }

  /** Makes the checkouts that are missing. Returns each one's upstream address, by its folder. */
  async function checkOut(state: VolumeState | null): Promise<VolumeState["sources"]> {
    const sources = { ...state?.sources };
    const ensure = async (checkout: Checkout, url: string, clone: () => Promise<void>) => {
      const key = relative(home, checkout.folder);
      if (existsSync(join(checkout.folder, ".git")) && (sources[key] ?? url) === url) {
        await clearLocks(join(checkout.folder, ".git"));
      } else {
        if (existsSync(checkout.folder)) await setAside(checkout.folder);
        await throughOutage(clone, isServerFault);
      }
      sources[key] = url;
    };
    await allOf([
      ...repositories.map(({ checkout, name, url, baseBranch }) =>
        ensure(checkout, url, () => {
          emit({ type: "progress", step: `Cloning ${name}` });
          return cloneRepository(checkout, { baseBranch, branch }, notify);
        }),
      ),
      ...(primary && specs ? [ensure(specs, primary.url, () => cloneSpecs(specs))] : []),
    ]);
    return sources;
  }

  async function setAside(folder: string): Promise<void> {
    // An empty folder holds nothing to keep.
    if (await succeeds(rmdir(folder))) return;
    const aside = `${folder}.old-${Date.now()}`;
    await rename(folder, aside);
    notify(
      "info",
      `~/${relative(home, folder)} was not the right checkout, and was moved to ~/${relative(home, aside)}.`,
    );
  }

  return {
    directory,

    prepare: (restore) =>
      oneAtATime(async () => {
        const state = await readState(home);
        // Checkouts with no record at all mean that the agent removed it, and they hold its work.
        const isFresh = wasBegun(home) || (!state && !existsSync(join(directory, ".git")));
        if (wasBegun(home)) {
          await allOf(["repos", "specs"].map((name) => rm(join(home, name), { recursive: true, force: true })));
        }
        await configureGit(home, assignment.author, gitUrl);
        if (isFresh) await markBegun(home);
        const sources = await checkOut(state);
        await mkdir(join(home, "scratch"), { recursive: true });
        if (isFresh) await restore();
        if (specs && planFolder) await mkdir(join(specs.folder, planFolder), { recursive: true });
        const place = { folder: directory, checkout: primary?.checkout };
        const write = () => writeProjectFiles(place, assignment.files, state?.files ?? [], notify);
        const files = primary ? await unlessBroken(primary.checkout, [], write) : await write();
        await writeState(home, { sources, files });
      }),

    beforeTurn: () =>
      oneAtATime(async () => {
        const tolerant = (checkout: Checkout, work: () => Promise<string[]>) =>
          unlessBroken(checkout, [], work).catch(() => [
            `${checkout.folder} could not be fetched just now, so it may be out of date.`,
          ]);
        const notes = await Promise.all([
          ...repositories.map(({ checkout, baseBranch }) =>
            tolerant(checkout, async () => {
              const news = await catchUp(checkout, branch);
              await pointNewSubmodules(checkout, baseBranch);
              return news;
            }),
          ),
          specs
            ? tolerant(specs, async () => {
                for (const file of await pullPlan(specs, planFolder, notify)) editedPlanFiles.add(file);
                return [];
              })
            : [],
        ]);
        const edited = [...editedPlanFiles].slice(0, 20).join(", ");
        editedPlanFiles.clear();
        if (edited) {
          const folder = join(home, "specs", planFolder ?? "");
          notes.push([`A person edited the plan (${edited}) in ${folder}. Read it again before you go on.`]);
        }
        return notes.flat();
      }),

    publish: () =>
      oneAtATime(async () => {
        // Half-made checkouts hold nothing new, and may be behind what was pushed.
        if (wasBegun(home)) return { changed: false };
        const plan = async () => {
          if (!specs || !planFolder) return false;
          const edited = await unlessBroken(specs, [], () => pushPlan(specs, planFolder, notify));
          for (const file of edited) editedPlanFiles.add(file);
          return false;
        };
        const work = repositories.map(async ({ checkout, baseBranch }) => {
          if (branch) await unlessBroken(checkout, undefined, () => pushWork(checkout, branch, notify));
          return unlessBroken(checkout, true, () => hasChanges(checkout, baseBranch, branch));
        });
        return { changed: (await allOf([plan(), ...work])).includes(true) };
      }),
  };
}
