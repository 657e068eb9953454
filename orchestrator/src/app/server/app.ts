import type pg from "pg";
import manifest from "../../../package.json" with { type: "json" };
import { startAccess } from "../../api/access/access.ts";
import { forgetExpired } from "../../api/access/expired.ts";
import type { Guard } from "../../api/access/guard.ts";
import { viewRoutes, viewSocket } from "../../api/access/viewer.ts";
import { createCallers } from "../../api/audit/callers.ts";
import { audited } from "../../api/audit/notable.ts";
import { auditRoutes } from "../../api/audit/routes.ts";
import { eventSocket } from "../../api/events/socket.ts";
import type { Front } from "../../api/http/listener.ts";
import { createHttp } from "../../api/http/server.ts";
import { createSockets } from "../../api/http/sockets.ts";
import { createHealth } from "../../api/installation/health.ts";
import { installationRoutes } from "../../api/installation/routes.ts";
import { createMetrics } from "../../api/metrics/metrics.ts";
import { boardRoutes } from "../../api/tasks/columns.ts";
import { taskRoutes } from "../../api/tasks/routes.ts";
import { execSocket, sandboxRoutes } from "../../api/tasks/sandbox-routes.ts";
import { threadRoutes } from "../../api/tasks/thread-routes.ts";
import { createTaskViews } from "../../api/tasks/views.ts";
import { createClock } from "../../base/clock.ts";
import type { Db } from "../../base/db/db.ts";
import { createTransact } from "../../base/db/transact.ts";
import { createBus } from "../../base/events/bus.ts";
import { createAuthor } from "../../base/installation/author.ts";
import type { Identity } from "../../base/installation/home.ts";
import type { Log } from "../../base/log.ts";
import { createDrain, drained } from "../../base/routes/drain.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { createVault } from "../../base/vault.ts";
import { createCapacity, defaultMaxAwake } from "../../engine/capacity/capacity.ts";
import { createSpares } from "../../engine/capacity/spares.ts";
import { createLinks } from "../../engine/links/links.ts";
import { createOutwardServers } from "../../engine/links/outward-streams.ts";
import { startReconciler } from "../../engine/reconciler/reconciler.ts";
import { createEffects } from "../../engine/sandboxes/effects.ts";
import { createEquip } from "../../engine/sandboxes/equip.ts";
import { createReach } from "../../engine/sandboxes/reach.ts";
import { createSandboxWorld } from "../../engine/sandboxes/world.ts";
import { concludeTurn } from "../../engine/tasks/conclude.ts";
import { createWorkflow } from "../../engine/tasks/create-workflow.ts";
import { createDiscard } from "../../engine/tasks/discard.ts";
import { createTaskWatch } from "../../engine/tasks/watch.ts";
import { createTurnDriver } from "../../engine/turns/driver.ts";
import { followJournal } from "../../engine/turns/journal.ts";
import { createChanges } from "../../features/changes/changes.ts";
import { createFreshener } from "../../features/changes/fresh.ts";
import { changeRoutes } from "../../features/changes/routes.ts";
import { createComparisons } from "../../features/comparisons/comparisons.ts";
import { createFork } from "../../features/comparisons/fork.ts";
import { comparisonRoutes } from "../../features/comparisons/routes.ts";
import { createSeats } from "../../features/control/seats.ts";
import { controlSocket } from "../../features/control/socket.ts";
import { createDemo } from "../../features/demo/demo.ts";
import { demoRoutes } from "../../features/demo/routes.ts";
import { createIssues } from "../../features/forges/issues.ts";
import { createPulls } from "../../features/forges/pulls.ts";
import { forgeRoutes } from "../../features/forges/routes.ts";
import { createDecisions } from "../../features/network/decisions.ts";
import { networkRoutes } from "../../features/network/routes.ts";
import { createPlans } from "../../features/plans/plans.ts";
import { planRoutes } from "../../features/plans/routes.ts";
import { createProjects } from "../../features/projects/create-projects.ts";
import { projectRoutes } from "../../features/projects/routes.ts";
import { startProviderTrials } from "../../features/provider-trials/trials.ts";
import { startRetention } from "../../features/retention/retention.ts";
import { createFrames } from "../../features/screens/frames.ts";
import { screenRoutes, screenSocket } from "../../features/screens/routes.ts";
import { terminalSocket } from "../../features/screens/terminal.ts";
import { sessionFileRoutes, sessionFilesSocket } from "../../features/session-files/routes.ts";
import { startupRoutes } from "../../features/startup/routes.ts";
import { createStartup } from "../../features/startup/startup.ts";
import type { Runtime } from "../../host/runtime/runtime.ts";
import { createAgents } from "../../services/agents/agents.ts";
import { createCheckpoints } from "../../services/checkpoints/checkpoints.ts";
import { startCollector } from "../../services/files/collect.ts";
import { createGrants } from "../../services/files/grants.ts";
import { createFileService } from "../../services/files/outward.ts";
import { fileRoutes } from "../../services/files/routes.ts";
import { createStoredFiles } from "../../services/files/stored.ts";
import { createForges } from "../../services/forges/forges.ts";
import { createGit } from "../../services/git/create-git.ts";
import { createIntegrationService } from "../../services/integrations/create-integrations.ts";
import { integrationRoutes } from "../../services/integrations/routes.ts";
import { createModelGateway } from "../../services/models/gateway/gateway.ts";
import { createPrices } from "../../services/models/pricing/prices.ts";
import { usageRoutes } from "../../services/models/pricing/routes.ts";
import { createProviders } from "../../services/models/providers/providers.ts";
import { providerRoutes } from "../../services/models/providers/routes.ts";
import { createBudgets } from "../../services/models/usage/budgets.ts";
import { usageByModel } from "../../services/models/usage/sums.ts";
import { createAuthority } from "../../services/secrets/authority.ts";
import { secretRoutes } from "../../services/secrets/routes.ts";
import { createSecrets } from "../../services/secrets/secrets.ts";
import { createSkillService } from "../../services/skills/outward.ts";
import { skillRoutes } from "../../services/skills/routes.ts";
import { createSkills } from "../../services/skills/skills.ts";
import { openStorage } from "../../services/storage/storage.ts";
import { createWebGateway } from "../../services/web/gateway/gateway.ts";
import { createInterceptor } from "../../services/web/locked/interceptor.ts";
import { startGate } from "../../services/web/network/gate.ts";
import { createRegistries } from "../../services/web/network/registries.ts";
import { createTally } from "../../services/web/network/tally.ts";
import { ensureBuiltInProject } from "../../work/projects/built-in.ts";
import type { Link } from "../../work/sandboxes/link.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { createReporter } from "../../work/threads/reporter.ts";
import { retryTurn } from "../../work/turns/retry.ts";
import { promptRoutes } from "../../work/turns/templates.ts";
import { createWitness } from "../../work/turns/witness.ts";

export interface Foundations {
  settings: Settings;
  log: Log;
  db: Db;
  database: pg.PoolConfig;
  identity: Identity;
  runtime: Runtime;
}

export interface App extends Front {
  guard: Guard;
  /** Refuses new work, and waits for what is under way. */
  drain(): Promise<void>;
  close(): Promise<void>;
}

/** The composition root: the only place where concepts are handed to one another. */
export async function startApp({ settings, log, db, database, identity, runtime }: Foundations): Promise<App> {
  const bus = createBus();
  const drain = createDrain();
  const clock = createClock();
  const transact = createTransact(db, bus);
  const vault = createVault(identity.key);
  const reporter = createReporter(transact);
  const author = await createAuthor(db, settings.home);
  const common = { db, transact, bus, clock, log, settings, vault, reporter, author, runtime };

  const forges = await createForges(common);
  const git = createGit({ ...common, credentialFor: forges.credentialFor });
  const agents = createAgents(common);
  const providers = createProviders(common);
  const budgets = createBudgets(common);
  const registries = createRegistries({ env: process.env, log });
  const { contents, shelves } = await openStorage(settings, identity.installationId);
  const checkpoints = createCheckpoints({ ...common, git, shelves });
  const secrets = createSecrets(common);
  const authority = createAuthority(common);
  const interceptor = createInterceptor({ ...common, secrets, authority, registries });
  const integrations = createIntegrationService(common);
  const equip = createEquip({ secrets, authority, relay: integrations.relay });
  const startup = createStartup({ ...common, git });
  const frames = createFrames(settings.home);
  const collector = startCollector({ ...common, contents });
  const stored = createStoredFiles({ ...common, contents, collectSoon: collector.soon });
  const grants = createGrants();

  const gate = await startGate({ ...common, registries });
  const tally = createTally(common);

  const outward = {
    agent: agents.outward,
    model: createModelGateway({ ...common, providers, budgets, witness: createWitness(transact) }),
    web: createWebGateway({ ...common, interceptor, gate, tally }),
    git: git.outward,
    integrations: integrations.relay,
    skills: createSkillService({ ...common, linkOf: (taskId): Link | undefined => links.get(taskId) }),
    store: checkpoints.outward,
    files: createFileService(db, stored, grants),
  };
  const links = createLinks({
    ...common,
    heartbeatMs: settings.heartbeatSeconds * 1000,
    outward: createOutwardServers(drained(drain, outward), log),
    followJournal: (link, caller, journalId) => followJournal(common, link, caller, journalId),
  });

  const maxAwake = settings.maxAwake ?? defaultMaxAwake((await runtime.capacity()).memoryMb);
  const capacity = createCapacity(db, settings, maxAwake);
  const spares = createSpares({ runtime, log, capacity, count: settings.spares });

  const seats = createSeats(bus);
  const views = createTaskViews({
    db,
    controlOf: seats.controlOf,
    maxRestarts: settings.restartDelays.length,
    pushesOf: git.pushesOf,
  });
  const watch = createTaskWatch(bus, views);
  const discard = createDiscard({ ...common, links, stores: [checkpoints, frames] });
  const workflow = createWorkflow({ ...common, git, providers, spares, views, discard });
  const projects = createProjects({ ...common, git, providers, workflow, startup });
  const plans = createPlans({ ...common, git, workflow });
  const changes = createChanges({ ...common, git, checkpoints, links, workflow });
  const issues = createIssues(forges, workflow);
  const withIssues = { ...workflow, create: issues.create };
  const pulls = createPulls({ ...common, git, forges, workflow, plans, watch, fresh: createFreshener({ log, links }) });
  const fork = createFork({ db, links, checkpoints, plans, workflow });
  const reach = createReach(db, links, watch, workflow);

  const providerTrials = await startProviderTrials({ ...common, workflow, providers, links, drain });

  const access = await startAccess({ ...common, identity });
  const { guard } = access;
  const callerOf = createCallers(transact);
  const { version } = manifest;
  const metrics = createMetrics({ ...common, version, maxAwake });
  const handlers = [
    ...access.routes,
    ...viewRoutes(views),
    ...auditRoutes(db),
    ...installationRoutes(db, bus, author, { version, maxAwake, profile: runtime.profile }),
    ...demoRoutes(createDemo({ settings, projects, workflow, git })),
    ...agents.routes,
    ...providerRoutes(providers),
    ...providerTrials.routes,
    ...usageRoutes(db, budgets, createPrices(db, bus, providers)),
    ...projectRoutes(projects, startup),
    ...secretRoutes(secrets),
    ...integrationRoutes(integrations, integrations.signIn, settings.url),
    ...promptRoutes(),
    ...startupRoutes(startup),
    ...taskRoutes({ db, workflow: withIssues, views, watch, links, git }),
    ...boardRoutes(db, views),
    ...skillRoutes(createSkills(common)),
    ...threadRoutes(db, workflow),
    ...fileRoutes(db, stored),
    ...sessionFileRoutes({ db, reach, grants, capacity }),
    ...comparisonRoutes(db, createComparisons({ ...common, workflow: withIssues }), fork),
    ...networkRoutes({ db, gate, tally, registries, decisions: createDecisions({ db, gate, projects }) }),
    ...planRoutes(plans),
    ...changeRoutes(changes),
    ...forgeRoutes({ db, git, forges, issues, pulls }),
    ...sandboxRoutes(db, reach, startup),
    ...screenRoutes(reach, frames),
  ];
  const request = await createHttp({
    log,
    guard,
    callerOf,
    drain,
    metrics,
    handlers: audited(db, handlers),
    sockets: () => sockets.all,
    version,
    home: settings.home,
    health: createHealth(db, runtime, drain),
  });
  const sockets = createSockets(
    [
      eventSocket(bus, views),
      viewSocket(bus, views),
      sessionFilesSocket(reach),
      screenSocket(reach, seats, bus),
      controlSocket({ ...common, seats, reach, capacity }),
      terminalSocket(reach, capacity),
      execSocket(db, reach, capacity),
    ],
    { guard, log, callerOf, metrics },
  );

  await ensureBuiltInProject(db);
  await providers.reprice(await usageByModel(db));
  const stopBudgets = await budgets.watch();
  await git.start();
  pulls.start();
  await checkpoints.sweep((await db.select({ id: tasks.id }).from(tasks)).map(({ id }) => id));
  const perform = createEffects({ ...common, equip, links, frames, git, providers, startup, registries });
  const stopReconciler = await startReconciler({
    ...common,
    database,
    spares,
    world: createSandboxWorld({ ...common, links, capacity, spares, perform }),
    concludeTurn: (taskId) => concludeTurn({ ...common, hasPlan: plans.exists }, taskId),
    retryTurn: (taskId) => retryTurn(common, taskId),
    driveTurn: createTurnDriver({ ...common, providers, links, seats, silenceMs: settings.silenceSeconds * 1000 }),
  });

  const stopRetention = startRetention({ ...common, workflow, forgetExpired: (now) => forgetExpired(db, now) });

  return {
    guard,
    request,
    upgrade: sockets.upgrade,
    async drain() {
      log.info("Stopping, once the work under way is done");
      const unfinished = await drain.finish(AbortSignal.timeout(Math.round(settings.drainSeconds * 1000)));
      if (unfinished > 0) log.warn({ unfinished }, "Requests were cut off at the end of the drain");
    },
    async close() {
      stopRetention();
      access.close();
      sockets.close();
      await Promise.all([pulls.close(), forges.close()]);
      await stopReconciler();
      stopBudgets();
      await providers.close();
      gate.close();
      links.close();
      await tally.close();
      await agents.close();
      clock.close();
      await integrations.close();
      await collector.close();
      await git.close();
    },
  };
}
