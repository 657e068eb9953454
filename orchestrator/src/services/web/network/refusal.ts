import { authorityOf, type Destination } from "../../../base/egress/address.ts";
import { UserError } from "../../../base/errors.ts";
import { labelOf } from "./allowlist.ts";

const sentences = {
  not_allowed: (host) =>
    `Deskhand refused a connection to ${host}. To allow it, add ${host} to the allowed hosts in the project's settings.`,
  private: (host, authority) =>
    `Deskhand refused a connection to ${host}, because it is a private address. To allow it, add ${authority} to DESKHAND_PRIVATE_HOSTS on the server.`,
  denied: (host) => `Deskhand refused a connection to ${host}, because a person denied it for this task.`,
  revoked: (host) => `Deskhand cut a connection to ${host}, because it is no longer allowed.`,
  unanswered: (host) =>
    `Deskhand held a connection to ${host}, and nobody has allowed it yet. Try again once it is allowed.`,
  too_many: (host) =>
    `Deskhand refused a connection to ${host}, because too many hosts already wait for a person's decision.`,
  not_web: (host) => `Deskhand refused a connection to ${host}, because only HTTP and HTTPS may leave a sandbox.`,
  other_name: (host) => `Deskhand refused a connection to ${host}, because its TLS handshake named another host.`,
} satisfies Record<string, (host: string, authority: string) => string>;

export type Why = keyof typeof sentences;

/** The gateway's own no. `host` is as a person would write it in the project's settings. */
export class Refusal extends UserError {
  readonly host: string;

  constructor(why: Why, destination: Destination) {
    const host = labelOf(destination);
    super(why, sentences[why](host, authorityOf(destination)), { status: 403 });
    this.host = host;
  }
}
