import { type Forge, forgeKinds, issueUrlOf, type NewForge } from "@deskhand/protocol";
import { UserError } from "../../../base/errors.ts";
import type { RepositoryUrl } from "../../git/context/git.ts";

type Located = Pick<Forge, "kind" | "url">;

/** A forge's address as a browser shows it, with no slash at the end. People also paste that of its API. */
export function forgeUrlOf({ kind, url: given }: Pick<NewForge, "kind" | "url">): string {
  const text = given || forgeKinds[kind].hosted;
  const bad = (message: string) => new UserError("bad_forge_address", message);
  if (!text) throw bad("Give the forge's address, such as https://git.example.com.");
  const url = URL.parse(text.includes("://") ? text : `https://${text}`);
  if (!url || !/^https?:$/.test(url.protocol)) throw bad("The forge's address must be an http or https one.");
  if (url.username || url.password) throw bad("Leave the user and password out of the forge's address.");
  if (/^(www\.|api\.)?github\.com$/.test(url.host)) return "https://github.com";
  if (/^(www\.)?gitlab\.com$/.test(url.host)) return "https://gitlab.com";
  // GitHub Enterprise is never served from a folder.
  return url.origin + (kind === "github" ? "" : url.pathname.replace(/(\/api\/v\d+)?\/*$/, ""));
}

export function githubApiOf(forgeUrl: string): string {
  const { protocol, host } = new URL(forgeUrl);
  return host === "github.com" || host.endsWith(".ghe.com") ? `${protocol}//api.${host}` : `${forgeUrl}/api/v3`;
}

export const apiOriginOf = ({ kind, url }: Located): string =>
  new URL(kind === "github" ? githubApiOf(url) : url).origin;

/** What follows the forge's own address, or null for an address elsewhere. Another scheme or port is elsewhere. */
function within(forge: Located, address: string): string | null {
  const url = URL.parse(address);
  const whole = url ? url.origin + url.pathname : "";
  return whole.startsWith(`${forge.url}/`) ? whole.slice(forge.url.length + 1) : null;
}

/** Only GitLab nests its groups. */
function checked({ kind }: Located, path: string | null | undefined): string | null {
  const parts = (path ?? "").replace(/^\/+|(\.git)?\/*$/g, "").split("/");
  const fits = kind === "gitlab" ? parts.length >= 2 : parts.length === 2;
  return fits && parts.every((part) => /^[\w.-]+$/.test(part) && !/^\.+$/.test(part)) ? parts.join("/") : null;
}

/** A repository's path on a forge, or null if it is not there. */
export function pathOn(forge: Located, address: RepositoryUrl): string | null {
  if (address.kind === "http") return checked(forge, within(forge, address.url));
  return address.host === new URL(forge.url).hostname ? checked(forge, address.path) : null;
}

export function issueOn(forge: Located, address: string): { path: string; number: number; url: string } | null {
  const rest = issueUrlOf(address) && within(forge, address);
  const [, repository, number] = /^(.+?)(?:\/-)?\/(?:issues|work_items)\/(\d+)\/?$/.exec(rest ?? "") ?? [];
  const path = checked(forge, repository);
  return path ? { path, number: Number(number), url: `${forge.url}/${rest?.replace(/\/$/, "")}` } : null;
}

/** The pull request whose page, or one of whose tabs, is at this address. */
export function pullOn(forge: Located, address: string): { path: string; number: number } | null {
  const page = /^(.+?)(?:\/-)?\/(?:pulls?|merge_requests)\/(\d{1,9})(?:\/|$)/;
  const [, repository, number] = page.exec(within(forge, address) ?? "") ?? [];
  const path = checked(forge, repository);
  return path ? { path, number: Number(number) } : null;
}
