import type { IncomingMessage } from "node:http";
import type { Actor, Person } from "@deskhand/protocol";
import type { SerializeOptions } from "cookie";
import { UserError } from "../../base/errors.ts";
import type { CountFailure } from "./failures.ts";
import { type Addresses, addressOf } from "./origins.ts";

/** What every kind of credential needs to know of a request. */
export interface Callers {
  actorOf(request: IncomingMessage, kind: Actor["kind"], name: string, person?: Person): Actor;
  /** Counts a wrong credential, and returns the error to throw. */
  failure(request: IncomingMessage, code: string, message: string): UserError;
  cookieOptions(host?: string): SerializeOptions;
}

interface Dependencies {
  countFailure: CountFailure;
  addresses: Addresses;
  proxyHops: number;
}

export function createCallers({ countFailure, addresses, proxyHops }: Dependencies): Callers {
  return {
    actorOf: (request, kind, name, person) => ({ kind, name, person, address: addressOf(request, proxyHops) }),

    failure(request, code, message) {
      const retryAfter = countFailure(addressOf(request, proxyHops) ?? "");
      if (retryAfter === 0) return new UserError(code, message, { status: 401 });
      const tooMany = `Too many sign-ins from this address have failed. ${message}`;
      return new UserError("too_many_failures", tooMany, { status: 429, details: { retryAfter } });
    },

    cookieOptions(host) {
      const url = addresses.publicUrl === undefined ? undefined : new URL(addresses.publicUrl);
      const secure = url?.protocol === "https:" && url.host === host;
      return { httpOnly: true, sameSite: "lax", path: "/", secure };
    },
  };
}
