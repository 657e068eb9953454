import type { Log } from "../../base/log.ts";
import type { Reporter } from "../../work/threads/reporter.ts";
import { createIntegrations, type Integrations } from "./integrations.ts";
import { createRelay, type Relay } from "./relay.ts";
import { createSignIn, type SignIn } from "./sign-in.ts";
import { createStore, type StoreDependencies } from "./store.ts";

type Dependencies = StoreDependencies & { reporter: Pick<Reporter, "notice">; log: Log };

export interface IntegrationService extends Integrations {
  signIn: SignIn;
  relay: Relay;
  close(): Promise<void>;
}

export function createIntegrationService(dependencies: Dependencies): IntegrationService {
  const { db } = dependencies;
  const store = createStore(dependencies);
  return {
    ...createIntegrations(db, store),
    signIn: createSignIn(db, store),
    relay: createRelay(store, dependencies),
    close: store.close,
  };
}
