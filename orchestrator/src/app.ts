import type pg from "pg";
import manifest from "../package.json" with { type: "json" };
import { startAccess } from "./access/access.ts";
import type { Guard } from "./access/guard.ts";
import { viewRoutes, viewSocket } from "./access/viewer.ts";
import { createAgents } from "./agents/agents.ts";
import { createCallers } from "./audit/callers.ts";
import { audited } from "./audit/notable.ts";
import { auditRoutes } from "./audit/routes.ts";
import { createChanges } from "./changes/changes.ts";
import { createFreshener } from "./changes/fresh.ts";
import { changeRoutes } from "./changes/routes.ts";
import { createCheckpoints } from "./checkpoints/checkpoints.ts";
import { createComparisons } from "./comparisons/comparisons.ts";
import { createFork } from "./comparisons/fork.ts";
import { comparisonRoutes } from "./comparisons/routes.ts";
import { createSeats } from "./control/seats.ts";
import { controlSocket } from "./control/socket.ts";
import type { Db } from "./db/db.ts";
import { createTransact } from "./db/transact.ts";
import { createDemo } from "./demo/demo.ts";
import { demoRoutes } from "./demo/routes.ts";
import { createBus } from "./events/bus.ts";
import { eventSocket } from "./events/socket.ts";
import { startCollector } from "./files/collect.ts";
import { createGrants } from "./files/grants.ts";
import { createFileService } from "./files/outward.ts";
import { fileRoutes } from "./files/routes.ts";
import { sessionFileRoutes, sessionFilesSocket } from "./files/session-routes.ts";
import { createStoredFiles } from "./files/stored.ts";
import { createForges } from "./forges/forges.ts";
import { createIssues } from "./forges/issues.ts";
import { createPulls } from "./forges/pulls/pulls.ts";
import { forgeRoutes } from "./forges/routes.ts";
import { createInterceptor } from "./gateways/locked/interceptor.ts";
import { createModelGateway } from "./gateways/model/gateway.ts";
import { createWebGateway } from "./gateways/web/gateway.ts";
import { createRegistries } from "./gateways/web/registries.ts";
import { createGit } from "./git/create-git.ts";
import { createDrain, drained } from "./http/drain.ts";
import type { Front } from "./http/listener.ts";
import { createHttp } from "./http/server.ts";
import { createSockets } from "./http/sockets.ts";
import { createAuthor } from "./installation/author.ts";
import { createHealth } from "./installation/health.ts";
import type { Identity } from "./installation/home.ts";
import { installationRoutes } from "./installation/routes.ts";
import { createIntegrationService } from "./integrations/create-integrations.ts";
import { integrationRoutes } from "./integrations/routes.ts";
import type { Link } from "./links/link.ts";
import { createLinks } from "./links/links.ts";
import { createOutwardServers } from "./links/outward-streams.ts";
import type { Log } from "./log.ts";
import { createMetrics } from "./metrics/metrics.ts";
import { createDecisions } from "./network/decisions.ts";
import { startGate } from "./network/gate.ts";
import { networkRoutes } from "./network/routes.ts";
import { createTally } from "./network/tally.ts";
import { createPlans } from "./plans/plans.ts";
import { planRoutes } from "./plans/routes.ts";
import { ensureBuiltInProject } from "./projects/built-in.ts";
import { createProjects } from "./projects/create-projects.ts";
import { projectRoutes } from "./projects/routes.ts";
import { createProviders } from "./providers/providers.ts";
import { providerRoutes } from "./providers/routes.ts";
import { startProviderTrials } from "./providers/trial/trials.ts";
import { createClock } from "./reconciler/clock.ts";
import { startReconciler } from "./reconciler/reconciler.ts";
import { startRetention } from "./retention/retention.ts";
import type { Runtime } from "./runtime/runtime.ts";
import { createCapacity, defaultMaxAwake } from "./sandboxes/capacity.ts";
import { createEffects } from "./sandboxes/effects.ts";
import { createReach } from "./sandboxes/reach.ts";
import { execSocket, sandboxRoutes } from "./sandboxes/routes.ts";
import { createSpares } from "./sandboxes/spares.ts";
import { createSandboxWorld } from "./sandboxes/world.ts";
import { createFrames } from "./screens/frames.ts";
import { screenRoutes, screenSocket } from "./screens/routes.ts";
import { terminalSocket } from "./screens/terminal.ts";
import { createAuthority } from "./secrets/authority.ts";
import { createEquip } from "./secrets/equip.ts";
import { secretRoutes } from "./secrets/routes.ts";
import { createSecrets } from "./secrets/secrets.ts";
import { createVault } from "./secrets/vault.ts";
import type { Settings } from "./settings.ts";
import { createSkillService } from "./skills/outward.ts";
import { skillRoutes } from "./skills/routes.ts";
import { createSkills } from "./skills/skills.ts";
import { startupRoutes } from "./startup/routes.ts";
import { createStartup } from "./startup/startup.ts";
import { openStorage } from "./storage/storage.ts";
import { boardRoutes } from "./tasks/columns.ts";
import { concludeTurn } from "./tasks/conclude.ts";
import { createWorkflow } from "./tasks/create-workflow.ts";
import { createDiscard } from "./tasks/discard.ts";
import { taskRoutes } from "./tasks/routes.ts";
import { tasks } from "./tasks/tables.ts";
import { createTaskViews } from "./tasks/views.ts";
import { createTaskWatch } from "./tasks/watch.ts";
import { createReporter } from "./threads/reporter.ts";
import { threadRoutes } from "./threads/routes.ts";
import { createTurnDriver } from "./turns/driver.ts";
import { followJournal } from "./turns/journal.ts";
import { retryTurn } from "./turns/retry.ts";
import { promptRoutes } from "./turns/templates.ts";
import { createWitness } from "./turns/witness.ts";
import { createBudgets } from "./usage/budgets.ts";
import { createPrices } from "./usage/prices.ts";
import { usageRoutes } from "./usage/routes.ts";
import { usageByModel } from "./usage/sums.ts";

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

  const stopRetention = startRetention({ ...common, workflow });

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
