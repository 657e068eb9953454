import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";
import type { Db } from "../../../base/db/db.ts";
import { isPublic } from "../../../base/egress/address.ts";
import type { Log } from "../../../base/log.ts";
import { repositoriesOf } from "../../../work/projects/queries.ts";
import type { Authority } from "../../secrets/authority.ts";
import { spellHost } from "../../secrets/hosts.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import type { Admitted, Interceptor } from "../gateway/interceptor.ts";
import { exchange, type Far } from "./exchange.ts";
import { agentOver, createVerifier } from "./far-end.ts";
import { isPushTo } from "./pushes.ts";
import { serveTunnel } from "./tunnel.ts";

interface Dependencies {
  db: Db;
  log: Log;
  secrets: Pick<Secrets, "lockedTo">;
  authority: Pick<Authority, "issue">;
  registries: { read(): Promise<{ certificates?: string }> };
}

/** Reads the traffic to the hosts that a sandbox's secrets are locked to, and declines all other. */
export function createInterceptor({ db, log, secrets, authority, registries }: Dependencies): Interceptor {
  const verify = createVerifier(async () => (await registries.read()).certificates ?? "");
  const lockedTo = ({ caller, route }: Admitted, secure: boolean) =>
    secrets.lockedTo(caller, spellHost(route.destination, secure));
  const isLocked = async (visit: Admitted, secure: boolean) => (await lockedTo(visit, secure)).length > 0;

  function farOf(visit: Admitted, socket: Socket, secure: boolean): Far {
    const { destination, proxy, addresses } = visit.route;
    const isSafe = secure ? socket instanceof TLSSocket && socket.authorized : !proxy && !addresses.some(isPublic);
    return {
      destination,
      secure,
      agent: agentOver(socket),
      secrets: () => lockedTo(visit, secure),
      async objection(target) {
        if (!isSafe) return "A secret goes over verified HTTPS, or else straight to a private address.";
        if (!(await isPushTo(destination.host, target, () => repositoriesOf(db, visit.caller.projectId)))) return;
        return 'A push to this host would skip the push rules. Use "git push origin".';
      },
    };
  }

  return {
    async tunnel(visit, client, head) {
      // The far end may reset while the database is asked.
      visit.socket.on("error", () => {});
      const secure = await isLocked(visit, true);
      // Node's fetch tunnels plain HTTP too.
      if (!secure && !(await isLocked(visit, false))) return false;
      const { host } = visit.route.destination;
      const socket = secure ? await verify(visit.socket, host) : visit.socket;
      const far = farOf(visit, socket, secure);
      await serveTunnel({
        client,
        head,
        far: socket,
        identity: secure ? await authority.issue(host) : undefined,
        answer: (request, response) =>
          exchange(far, request.url ?? "", request, response).catch((err: unknown) => {
            log.warn({ err, ...visit.caller }, "A request to a locked host failed");
            client.destroy();
          }),
      });
      return true;
    },

    async request(visit, url, request, response) {
      visit.socket.on("error", () => {});
      const secure = url.protocol === "https:";
      // Such a request goes to the proxy in the clear, so its placeholder stays one.
      if ((!secure && visit.route.proxy) || !(await isLocked(visit, secure))) return false;
      await exchange(farOf(visit, visit.socket, secure), url.pathname + url.search, request, response);
      return true;
    },
  };
}
