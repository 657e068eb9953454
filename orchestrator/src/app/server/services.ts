import { createClient } from "../../base/egress/client.ts";
import { whyNotContinued } from "../../features/forges/continuable.ts";
import { createAgents } from "../../services/agents/agents.ts";
import { createCheckpoints, pruning } from "../../services/checkpoints/checkpoints.ts";
import { createEnvironments } from "../../services/environments/environments.ts";
import { eviction } from "../../services/environments/eviction.ts";
import { createEnvironmentService } from "../../services/environments/outward.ts";
import { collection } from "../../services/files/collect.ts";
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
import { openStorage } from "../../services/storage/storage.ts";
import { createWebGateway } from "../../services/web/gateway/gateway.ts";
import { createProjectWeb } from "../../services/web/gateway/project-web.ts";
import { withStopWaiting } from "../../services/web/gateway/stop-waiting.ts";
import { createInterceptor } from "../../services/web/locked/interceptor.ts";
import { startGate } from "../../services/web/network/gate.ts";
import { createRegistries } from "../../services/web/network/registries.ts";
import { createTally } from "../../services/web/network/tally.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { createWitness } from "../../work/turns/witness.ts";
import type { Ground } from "./ground.ts";

export type Services = Awaited<ReturnType<typeof createServices>>;

/** What a sandbox may use. */
export async function createServices(ground: Ground) {
  const { add, db, bus, log, transact, settings, identity } = ground;
  const forges = await createForges(ground);
  add({ close: forges.close });
  const git = createGit({
    ...ground,
    credentialFor: forges.credentialFor,
    whyNotContinued: (branch, repository) => whyNotContinued(db, branch, repository),
    isTeam: () => ground.roster.everyone().length > 1,
  });
  add({
    outward: { git: git.outward },
    outwardForProjects: { git: git.outward },
    jobs: git.jobs,
    start: git.start,
    close: git.close,
  });
  add(createAgents(ground));

  const { contents, shelves, videos } = await openStorage(settings, identity.installationId);
  const checkpoints = createCheckpoints({ ...ground, git, shelves });
  add({
    outward: { store: checkpoints.outward },
    jobs: [pruning(checkpoints)],
    forget: checkpoints.remove,
    start: async () => checkpoints.sweep((await db.select({ id: tasks.id }).from(tasks)).map(({ id }) => id)),
  });

  const providers = createProviders(ground);
  const budgets = createBudgets(ground);
  add({
    routes: [...providerRoutes(providers), ...usageRoutes(db, budgets, createPrices(db, bus, providers))],
    outward: {
      model: createModelGateway({
        ...ground,
        providers,
        budgets,
        witness: createWitness(transact),
        mayAnswer: checkpoints.startSaved,
      }),
    },
    jobs: [budgets.release],
    start: async () => providers.reprice(await usageByModel(db)),
    close: providers.close,
  });

  const collect = collection(db, contents);
  const stored = createStoredFiles({ ...ground, contents, collectSoon: () => ground.jobs.wake(collect) });
  const grants = createGrants();
  add({
    routes: fileRoutes(db, transact, stored),
    outward: { files: createFileService(db, stored, grants) },
    jobs: [collect],
  });

  const environments = createEnvironments(ground);
  const environment = createEnvironmentService(environments);
  add({ outward: { environment }, outwardForProjects: { environment }, jobs: [eviction(db, environments, settings)] });

  const secrets = createSecrets(ground);
  const authority = createAuthority(ground);
  const integrations = createIntegrationService(ground);
  add({
    routes: [...secretRoutes(secrets), ...integrationRoutes(integrations, integrations.signIn, settings)],
    outward: { integrations: integrations.relay },
    close: integrations.close,
  });

  const registries = createRegistries({
    env: process.env,
    log,
    cache: settings.cache,
    send: createClient(settings.proxy),
    askImage: ground.runtime.ask,
    onLearnt: () => ground.bus.publish({ type: "changed", topic: "network", id: null }),
  });
  add({ close: registries.close });
  const interceptor = createInterceptor({ ...ground, secrets, authority, registries });
  const gate = await startGate({ ...ground, registries });
  const tally = createTally(ground);
  add({ close: gate.close });
  const web = withStopWaiting(createWebGateway({ ...ground, interceptor, gate, tally }), gate);
  add({ outward: { web }, close: tally.close });
  const projectWeb = createProjectWeb({ ...ground, interceptor, gate });
  add({ outwardForProjects: { web: projectWeb.outward } });

  const { relay } = integrations;
  return {
    forges,
    git,
    providers,
    checkpoints,
    videos,
    environments,
    stored,
    grants,
    secrets,
    authority,
    relay,
    registries,
    gate,
    tally,
    projectWeb,
  };
}
