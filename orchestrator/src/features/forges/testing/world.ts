import { randomBytes } from "node:crypto";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { NewTask, Subject } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { onTestFinished } from "vitest";
import { createDb } from "../../../base/db/db.ts";
import { newId } from "../../../base/ids.ts";
import { runJobs } from "../../../base/jobs/testing/run.ts";
import { createLog } from "../../../base/log.ts";
import { readSettings } from "../../../base/settings/settings.ts";
import { createVault } from "../../../base/vault.ts";
import { createTaskWatch } from "../../../engine/tasks/watch.ts";
import { createTestDatabase } from "../../../host/postgres/testing/database.ts";
import { createCheckpoints } from "../../../services/checkpoints/checkpoints.ts";
import { diskShelves } from "../../../services/checkpoints/disk-shelves.ts";
import { createForges } from "../../../services/forges/forges.ts";
import { startFake } from "../../../services/forges/testing/fake.ts";
import { github } from "../../../services/forges/testing/fake-github.ts";
import { gitlab } from "../../../services/forges/testing/fake-gitlab.ts";
import { branches } from "../../../services/git/core/tables.ts";
import { createGit } from "../../../services/git/create-git.ts";
import { branchKey } from "../../../services/git/pushes/rows.ts";
import { startHttpHost } from "../../../services/git/testing/http-host.ts";
import { makeUpstream, plainGit } from "../../../services/git/testing/upstream.ts";
import { createTally } from "../../../services/web/network/tally.ts";
import { openRoster } from "../../../work/people/roster.ts";
import { projects, repositories } from "../../../work/projects/tables.ts";
import { sandboxes } from "../../../work/sandboxes/tables.ts";
import { stackedOnOf } from "../../../work/tasks/stack.ts";
import { createRig } from "../../../work/tasks/testing/rig.ts";
import { pageOf } from "../../../work/threads/pages.ts";
import { createReporter } from "../../../work/threads/reporter.ts";
import { createChanges } from "../../changes/changes.ts";
import { NO_CHECKS } from "../../changes/testing/review.ts";
import { createPlans } from "../../plans/plans.ts";
import { createSummarize } from "../../summary/summarize.ts";
import { whyNotContinued } from "../continuable.ts";
import { createContinuing } from "../continuing.ts";
import { createIssues } from "../issues.ts";
import { createPulls } from "../pulls.ts";
import { pullNeedOf, pullRequestsOf } from "../view.ts";

export const dialects = { github, gitlab };

export type World = Awaited<ReturnType<typeof createWorld>>;

/** A project on a connected forge, with real git and the real workflow. The test plays the agent. */
export async function createWorld(kind: keyof typeof dialects = "github", names = ["shop"]) {
  const database = await createTestDatabase();
  const db = createDb(database.pool);
  const folder = await mkdtemp(join(tmpdir(), "deskhand-forges-"));
  await chmod(folder, 0o755);
  const host = await startHttpHost(join(folder, "hosted"), { isPublic: false });
  const fake = await startFake(dialects[kind], host.authority);
  const { contents } = fake;
  const bare = (path: string) => join(folder, "hosted", `${path}.git`);
  host.token = contents.token;
  contents.repositories = names.map((name) => `team/${name}`);
  contents.headOf = async (path, branch) =>
    (await plainGit(bare(path), ["rev-parse", branch]).catch(() => null))?.trim() ?? null;

  const rig = createRig(db);
  const { bus, transact, workflow } = rig;
  const settings = readSettings({
    DESKHAND_HOME: folder,
    DESKHAND_FORGE_POLL_SECONDS: "0.1",
    DESKHAND_FORGE_ROUNDS: "2",
  });
  const common = {
    ...{ db, bus, transact, settings, workflow },
    log: createLog("warn"),
    vault: createVault(randomBytes(32)),
    reporter: createReporter(transact),
    checks: NO_CHECKS,
    roster: await openRoster(db, bus),
    author: async () => ({ name: "Deskhand Test", email: "test@example.com" }),
  };
  const git = createGit({
    ...common,
    jobs: { wake() {} },
    env: { HOME: folder, GIT_CONFIG_NOSYSTEM: "1" },
    whyNotContinued: (branch, repository) => whyNotContinued(db, branch, repository),
    credentialFor: (address) => server.forges.credentialFor(address),
  });
  rig.parts.push({
    viewColumns: (taskId) => ({ pullRequests: pullRequestsOf(taskId), stackedOn: stackedOnOf(taskId) }),
    needs: pullNeedOf,
  });
  const plans = createPlans({ ...common, git });
  const checkpoints = createCheckpoints({ ...common, git, shelves: diskShelves(join(folder, "checkpoints")) });
  const changes = createChanges({ ...common, git, checkpoints, links: { get: () => undefined } });
  const summarize = createSummarize({ ...common, changes, plans, tally: createTally(common) });
  async function launch() {
    const forges = await createForges(common);
    const more = { plans, summarize, watch: createTaskWatch(bus, rig.views) };
    const pulls = createPulls({ ...common, ...more, git, forges, fresh: { save: async () => {} } });
    return {
      forges,
      pulls,
      issues: createIssues(db, forges, { create: createContinuing({ db, git, forges }, workflow) }),
    };
  }
  let server: Awaited<ReturnType<typeof launch>> = await launch();
  await server.forges.connect({ kind, url: fake.url, token: contents.token });

  const projectId = newId();
  await db.insert(projects).values({ id: projectId, name: projectId });
  const places = new Map<string, { id: string; upstream: Awaited<ReturnType<typeof makeUpstream>> }>();
  for (const name of names) {
    const id = newId();
    places.set(name, { id, upstream: await makeUpstream(bare(`team/${name}`)) });
    const found = await git.attach({ id, url: `${fake.url}/team/${name}.git` });
    await db.insert(repositories).values({ id, projectId, name, ...found, primary: name === names[0] });
  }
  function place(name = "shop") {
    const found = places.get(name);
    if (!found) throw new Error(`There is no repository ${name}`);
    return found;
  }

  async function addTask(prompt = "Fix the totals", more: Partial<NewTask> = {}, subject?: Subject) {
    const created = await server.issues.create(
      projectId,
      {
        prompt,
        skipPlan: true,
        start: true,
        waitsFor: [],
        ...more,
      },
      { subject },
    );
    const { id } = created;
    const branch = created.branch ?? "";
    const thread = async () => (await pageOf(db, id, { limit: 200 })).entries;
    const setSandbox = (state: "running" | "stopped") =>
      db
        .update(sandboxes)
        .set({ state, wanted: state, phase: state === "running" ? "ready" : null })
        .where(eq(sandboxes.taskId, id));
    return {
      id,
      branch,
      thread,
      setSandbox,
      show: () => workflow.show(id),
      refresh: () => server.pulls.refresh(id),
      open: () => server.pulls.open(id, {}),
      feedback: async () =>
        (await thread()).flatMap((entry) =>
          entry.kind === "message" && entry.author === "deskhand" ? [entry.text] : [],
        ),
      /** A turn that commits nothing. */
      idle: () => rig.playTurn(id),
      /** A turn that commits these files, which reach the mirror and upstream. Returns the commit. */
      async work(files: Record<string, string>, name = "shop"): Promise<string> {
        const { id: repositoryId, upstream } = place(name);
        if ((await contents.headOf(`team/${name}`, branch)) === null)
          await plainGit(upstream.path, ["branch", branch, "main"]);
        const commit = await upstream.commit(branch, files);
        const pushed = { commit, sent: [commit] };
        await db
          .insert(branches)
          .values({ taskId: id, repositoryId, name: branch, ...pushed })
          .onConflictDoUpdate({ target: branchKey, set: pushed });
        await git.refresh(projectId);
        await setSandbox("running");
        await rig.playTurn(id);
        return commit;
      },
    };
  }

  let stopJobs = async () => {};
  const stop = () => Promise.all([stopJobs(), server.pulls.close(), server.forges.close()]);
  onTestFinished(async () => {
    await stop();
    await Promise.all([git.close(), fake.close(), host.close()]);
    await database.close();
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  return {
    ...{ db, fake, contents, workflow, addTask, host, git, projectId },
    parts: rig.parts,
    common: { ...common, git },
    upstream: (name?: string) => place(name).upstream,
    get server() {
      return server;
    },
    /** Forgets all that is not in the database, and starts polling. */
    async restart() {
      await stop();
      server = await launch();
      stopJobs = (await runJobs(rig, server.pulls.polling)).close;
    },
  };
}
