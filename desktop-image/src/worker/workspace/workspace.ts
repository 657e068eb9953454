import { existsSync } from "node:fs";
import { mkdir, rename, rm, rmdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { type Assignment, allOf, type DeskEvent, MAX_SENTENCE, outwardUrl } from "@deskhand/protocol/link";
import pLimit from "p-limit";
import { succeeds } from "../../shared/failures.ts";
import { throughOutage } from "../../shared/waiting.ts";
import { type Checkout, type Notify, openCheckout, saidBy } from "./checkout.ts";
import { cloneRepository } from "./clone.ts";
import { damageOf } from "./damage.ts";
import { mend, type Part } from "./mend.ts";
import { cloneSpecs, pullPlan, pushPlan } from "./plan.ts";
import { writeProjectFiles } from "./project-files.ts";
import { pointNewSubmodules } from "./submodules.ts";
import { isServerFault, TransferError } from "./transfer.ts";
import { clearLocks, configureGit, markBegun, readState, type VolumeState, wasBegun, writeState } from "./volume.ts";
import { catchUp, hasChanges, pushWork } from "./work.ts";

type Restore = (part?: Part) => Promise<void>;

export interface Workspace {
  /** The primary checkout, or the scratch folder. */
  directory: string;
  /** `restore` is called once in the life of a volume, on fresh clones, and for each checkout that has to be mended. */
  prepare(restore: Restore): Promise<void>;
  /** Says so if a checkout has been destroyed, or is whole again. True while one is destroyed. */
  reportDamage(): boolean;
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
  const mended: string[] = [];
  const oneAtATime = pLimit(1);

  const checkouts = [...repositories.map(({ checkout }) => checkout), ...(specs ? [specs] : [])];
  const nameOf = ({ folder }: Checkout) => `~/${relative(home, folder)}`;
  let damage: string | null = null;

  function reportDamage(): boolean {
    const found = checkouts.flatMap((checkout) => {
      const what = damageOf(checkout.folder);
      return what ? `${nameOf(checkout)} ${what}.` : [];
    });
    const text = found.join(" ").slice(0, MAX_SENTENCE / 2) || null;
    if (text === damage) return text !== null;
    emit({ type: "damage", text });
    if (text)
      emit({ type: "notice", level: "error", text: `${text} The last checkpoint is kept, and can be restored.` });
    damage = text;
    return damage !== null;
  }

  /** A checkout that the agent broke must not hold up the others, or the turn. */
  async function unlessBroken<T>(checkout: Checkout, fallback: T, work: () => Promise<T>): Promise<T> {
    if (damageOf(checkout.folder)) return fallback;
    try {
      return await work();
    } catch (error) {
      if (error instanceof TransferError) throw error;
      notify("warning", `Git failed in ${nameOf(checkout)}. ${saidBy(error)}`);
      return fallback;
    }
  }

  /** Makes the checkouts that are missing, and mends the damaged. Returns each one's upstream address, by its folder. */
  async function checkOut(state: VolumeState | null, restore: Restore): Promise<VolumeState["sources"]> {
    const sources = { ...state?.sources };
    const ensure = async (checkout: Checkout, url: string, cloneOnce: (place: Checkout) => Promise<void>) => {
      const key = relative(home, checkout.folder);
      const clone = (place: Checkout) => throughOutage(() => cloneOnce(place), isServerFault);
      const what = damageOf(checkout.folder);
      if (what && sources[key] === url) {
        const aside = await mend(checkout, { home, clone, restore });
        const moved = aside ? ` What stood in the way was moved to ~/${relative(home, aside)}.` : "";
        const text = `${nameOf(checkout)} ${what}, so what it lacked was restored from the last checkpoint.${moved}`;
        notify("info", text);
        mended.push(text);
      } else if (existsSync(join(checkout.folder, ".git")) && (sources[key] ?? url) === url) {
        await clearLocks(join(checkout.folder, ".git"));
      } else {
        if (existsSync(checkout.folder)) await setAside(checkout.folder);
        await clone(checkout);
      }
      sources[key] = url;
    };
    await allOf([
      ...repositories.map(({ checkout, name, url, baseBranch }) =>
        ensure(checkout, url, (place) => {
          emit({ type: "progress", step: `Cloning ${name}` });
          return cloneRepository(place, { baseBranch, branch }, notify);
        }),
      ),
      ...(primary && specs ? [ensure(specs, primary.url, cloneSpecs)] : []),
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
    reportDamage,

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
        const sources = await checkOut(state, restore);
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
        if (reportDamage())
          notes.push([`${damage} Nothing there is pushed until a person restores the last checkpoint.`]);
        return [...mended.splice(0), ...notes.flat()];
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
        const changed = (await allOf([plan(), ...work])).includes(true);
        return { changed: !reportDamage() && changed };
      }),
  };
}
