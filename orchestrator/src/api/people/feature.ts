import type { Feature } from "../../work/feature.ts";
import { catchUpRoster } from "../../work/people/catch-up.ts";
import { createInvitations } from "./invitations.ts";
import { sessionRoutes } from "./session-routes.ts";
import { userRoutes } from "./user-routes.ts";

type Needs = Parameters<typeof createInvitations>[0];

/** People, their invitations and their sessions. */
export function people(needs: Needs): Feature {
  const { invite, routes } = createInvitations(needs);
  return {
    routes: [...routes, ...userRoutes({ ...needs, invite }), ...sessionRoutes(needs)],
    jobs: [
      // An expired session is refused at once. This closes what it had open.
      { name: "sessions", everyMs: 60_000, run: needs.sessionStore.endExpired },
      catchUpRoster(needs.transact, needs.roster),
    ],
  };
}
