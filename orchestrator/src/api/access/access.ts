import { hostname } from "node:os";
import type { Db } from "../../base/db/db.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Transact } from "../../base/events/transact.ts";
import type { Identity } from "../../base/installation/home.ts";
import type { Log } from "../../base/log.ts";
import type { Handler, Locator } from "../../base/routes/handler.ts";
import { ownAddress } from "../../base/routes/own-address.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Vault } from "../../base/vault.ts";
import { record } from "../../work/audit/record.ts";
import type { Feature } from "../../work/feature.ts";
import type { Roster } from "../../work/people/roster.ts";
import { openSessionStore, type SessionStore } from "../../work/sessions/store.ts";
import type { Placer } from "../../work/tasks/placer.ts";
import { type Callers, createCallers } from "./callers.ts";
import { createFailureCounter, MAX_FAILURES } from "./failures.ts";
import { createGuard, type Guard } from "./guard.ts";
import { openKeyring } from "./keyring.ts";
import { ownLocators } from "./locators.ts";
import { memberRoutes } from "./members.ts";
import { openViewRoute } from "./routes.ts";
import { createSessions, type Sessions } from "./sessions.ts";
import { shareRoutes } from "./shares.ts";
import { tokenRoutes } from "./tokens.ts";

interface Dependencies {
  db: Db;
  transact: Transact;
  bus: Bus;
  log: Log;
  vault: Vault;
  roster: Roster;
  projectsOfTasks: Placer;
  parts: Pick<Feature, "locators">[];
  settings: Pick<Settings, "bind" | "url" | "proxyHops">;
  identity: Pick<Identity, "token" | "installationId">;
}

export interface AccessControl {
  guard: Guard;
  sessions: Sessions;
  sessionStore: SessionStore;
  callers: Callers;
  /** The address by which a caller knows the server. */
  baseOf(host: string): string;
  locators: Record<string, Locator>;
  routes: Handler[];
  close(): void;
}

export async function startAccess(dependencies: Dependencies): Promise<AccessControl> {
  const { db, transact, log, vault, roster, parts, settings, identity } = dependencies;
  const keyring = await openKeyring(dependencies);
  const countFailure = createFailureCounter((address) => {
    log.warn({ address }, "Too many sign-ins failed");
    const text = `Failed to sign in more than ${MAX_FAILURES} times in a minute.`;
    transact((unit) => record(unit, "session.refuse", text), { kind: "stranger", name: "Unknown", address }).catch(
      (err) => log.warn({ err }, "Failed sign-ins could not be put in the audit log"),
    );
  });
  const names = settings.bind === "127.0.0.1" ? [] : [hostname().toLowerCase(), `${hostname().toLowerCase()}.local`];
  const addresses = { publicUrl: settings.url, names };
  const callers = createCallers({ countFailure, addresses, proxyHops: settings.proxyHops });
  const sessionStore = await openSessionStore(db, transact, vault.sign(`era ${identity.token}`));
  const sessions = createSessions({ store: sessionStore, transact, log, roster, vault, callers, ...identity });
  const locatorOf = (about: string) => parts.find(({ locators }) => locators?.[about])?.locators?.[about];
  const guard = createGuard({ keyring, sessions, roster, callers, locatorOf, ...identity, addresses });
  const baseOf = (host: string) => ownAddress(settings, host);
  const routes = [
    openViewRoute(guard),
    ...memberRoutes(db, transact, roster),
    ...tokenRoutes(db, transact, keyring, roster),
    ...shareRoutes(db, transact, keyring, baseOf),
  ];
  const locators = ownLocators(db, dependencies.projectsOfTasks);
  return { guard, sessions, sessionStore, callers, baseOf, routes, locators, close: keyring.close };
}
