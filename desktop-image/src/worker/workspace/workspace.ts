import { mkdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { type Assignment, allOf, type DeskEvent, MAX_SENTENCE, outwardUrl } from "@deskhand/protocol/link";
import pLimit from "p-limit";
import { type Checkout, type Notify, openCheckout, saidBy } from "./checkout.ts";
import { cloneRepository, moveRepository } from "./clone.ts";
import { damageOf } from "./damage.ts";
import { revealChanged } from "./inherited.ts";
import { type Layout, layOut, type Restore, type Unpack } from "./lay-out.ts";
import { cloneSpecs, moveSpecs, pullPlan, pushPlan } from "./plan.ts";
import { writeProjectFiles } from "./project-files.ts";
import { eachCheckout, pointNewSubmodules } from "./submodules.ts";
import { addTrailerHook } from "./trailers.ts";
import { TransferError } from "./transfer.ts";
import { configureGit, readGround, type VolumeState, wasBegun, writeGround, writeState } from "./volume.ts";
import { recloneAll, type Wanted } from "./wanted.ts";
import { catchUp, hasChanges, pushWork } from "./work.ts";

/** A new task's first turn that comes this soon after its checkouts has nothing to take in. */
const CURRENT_MS = 5000;

export interface Workspace {
  /** The primary checkout, or the scratch folder. */
  directory: string;
  /**
   * `restore` is called once in the life of a volume, on fresh clones, and for each checkout that has to be mended.
   * `unpack` is called first on a volume that has nothing yet, and may bring the checkouts of an environment.
   */
  prepare(restore: Restore, unpack?: Unpack): Promise<void>;
  /** Makes checkouts that belong to no task. A task's `prepare` moves them, and keeps what git does not track. */
  ground(unpack?: Unpack): Promise<void>;
  /** After `ground` and a script: takes out the project's files, and resets the tracked ones. */
  tidy(): Promise<void>;
  /** Has `replace` put other work in the checkouts. It is given a way to make them as fresh clones would be. */
  goBack(replace: (reclone: () => Promise<void>) => Promise<void>): Promise<void>;
  /** Says so if a checkout has been destroyed, or is whole again. True while one is destroyed. */
  reportDamage(): boolean;
  /** Whether a new task's checkouts were made a moment ago, so that `beforeTurn` has nothing to take in. */
  isCurrent(): boolean;
  /** Takes in what changed outside. Returns notes for the agent. */
  beforeTurn(): Promise<string[]>;
  /** Pushes the plan and what is committed. Throws only when the orchestrator cannot be reached. */
  publish(): Promise<{ changed: boolean }>;
}

export interface WorkspaceOptions {
  assignment: Pick<Assignment, "author" | "trailers" | "repositories" | "branch" | "planFolder" | "files">;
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
  let currentUntil = 0;
  const isCurrent = () => performance.now() < currentUntil;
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

  const wanted: Wanted[] = repositories.map(({ checkout, name, url, baseBranch, commit }) => ({
    checkout,
    url,
    clone(place) {
      emit({ type: "progress", step: `Cloning ${name}` });
      return cloneRepository(place, { baseBranch, branch, commit }, notify);
    },
    move: () => moveRepository(checkout, { baseBranch, branch, commit }, notify),
  }));
  if (specs) wanted.push({ checkout: specs, url: primary.url, clone: cloneSpecs, move: () => moveSpecs(specs) });

  const inEach: Layout["inEach"] = (work) =>
    allOf(repositories.map(({ checkout }) => unlessBroken(checkout, undefined, () => work(checkout, home))));
  const layout: Layout = { home, directory, wanted, notify, inEach, onMended: (text) => mended.push(text) };
  const filesPlace = { folder: directory, checkout: primary?.checkout };

  async function lay(restore: Restore, unpack?: Unpack): Promise<VolumeState> {
    const configure = () => configureGit(home, assignment, gitUrl);
    await configure();
    // An environment brings its own `.gitconfig`.
    const { sources, files, isNew } = await layOut(layout, restore, unpack && (() => unpack().then(configure)));
    if (assignment.trailers?.length) await inEach(addTrailerHook);
    if (specs && planFolder) await mkdir(join(specs.folder, planFolder), { recursive: true });
    if (isNew) currentUntil = performance.now() + CURRENT_MS;
    const write = () => writeProjectFiles(filesPlace, assignment.files, files, notify);
    return { sources, files: primary ? await unlessBroken(primary.checkout, [], write) : await write() };
  }

  return {
    directory,
    reportDamage,
    isCurrent,
    prepare: (restore, unpack) => oneAtATime(async () => writeState(home, await lay(restore, unpack))),
    ground: (unpack) => oneAtATime(async () => writeGround(home, await lay(async () => {}, unpack))),

    tidy: () =>
      oneAtATime(async () => {
        const ground = await readGround(home);
        if (!ground) throw new Error("This sandbox's checkouts are not a project's clean ones.");
        if (reportDamage()) throw new Error(`${damage}`);
        for (const { checkout } of repositories) await eachCheckout(checkout, (one) => one.git(["reset", "--hard"]));
        await writeProjectFiles(filesPlace, [], ground.files, notify);
        await writeGround(home, { ...ground, files: [] });
      }),

    goBack: (replace) =>
      oneAtATime(async () => {
        await replace(() => recloneAll(wanted));
        if (specs && planFolder) await mkdir(join(specs.folder, planFolder), { recursive: true });
        editedPlanFiles.clear();
        mended.length = 0;
        reportDamage();
      }),

    beforeTurn: () =>
      oneAtATime(async () => {
        const wasCurrent = isCurrent();
        currentUntil = 0;
        if (wasCurrent) return [];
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
        await inEach(revealChanged);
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
