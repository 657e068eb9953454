import { createMasker } from "@deskhand/protocol/link";
import { UserError } from "../../../base/errors.ts";
import type { Remote } from "./upstream.ts";

export type FailureKind = Exclude<PushResult["kind"], "ok">;

/** Upstream did not do what was asked. The message holds no credential. */
export class UpstreamError extends UserError {
  constructor(
    readonly kind: FailureKind,
    code: string,
    message: string,
  ) {
    super(code, message, { status: kind === "moved" ? 409 : 400 });
  }
}

/** For `catch`: adds a way out to a refusal by one of upstream's own rules. */
export const withWayOut =
  (wayOut: string) =>
  (error: unknown): never => {
    if (!(error instanceof UpstreamError && ["push_refused", "branch_protected"].includes(error.code))) throw error;
    throw new UpstreamError(error.kind, error.code, `${error.message.replace(/\.?$/, ".")} ${wayOut}`);
  };

const SETTINGS = "in Settings → Repositories";

/** A repository that is only being attached is not in the settings yet, so its remedy is another. */
export function refusedCredential({ address, credential }: Remote, { attaching = false } = {}): UpstreamError {
  const { host, name, kind } = address;
  const [article, what, option] = kind === "ssh" ? ["an", "SSH key", "--ssh-key-file"] : ["a", "token", "--token-file"];
  const [replace, add] = attaching
    ? ["Give one that may read it", `give one with it (on the command line, ${option})`]
    : [`Replace it ${SETTINGS}`, `add one ${SETTINGS}`];
  const message = credential
    ? `${host} refused the ${what} for ${name}. ${replace}.`
    : `${host} asks for ${article} ${what} for ${name}. Check the address, or ${add}.`;
  return new UpstreamError("needs_credential", "repository_refused", message);
}

/** Turns what git printed into one message with a remedy. */
export function explain(remote: Remote, output: string, knownHosts: string): UpstreamError {
  const { name, url, kind } = remote.address;
  const host = remote.address.host ?? url;
  const text = withoutSecret(output, remote);
  const said = gist(text);
  const refused = (code: string, message: string) => new UpstreamError("refused", code, message);
  const unreachable = (message: string) => new UpstreamError("unreachable", "repository_unreachable", message);

  const raced = /\[remote rejected\]/.test(text) && /but expected|reference already exists|incorrect old/.test(text);
  if (raced || /\[rejected\] \((fetch first|non-fast-forward|stale info|needs force)/.test(text)) {
    return new UpstreamError("moved", "branch_moved", `The branch has moved in ${name}. Try again.`);
  }
  if (/\[remote rejected\]/.test(text)) {
    if (/Working directory has|Could not update working tree/.test(text)) {
      return refused(
        "push_refused",
        `${url} has that branch checked out, with changes in the way. Commit or stash them there, then try again.`,
      );
    }
    if (/protected branch|GH006|GH013|TF402455/i.test(text)) {
      return refused(
        "branch_protected",
        `The branch is protected in ${name}. Use a pull request, or let Deskhand's account push to it. ${host} said: ${said}`,
      );
    }
    return refused("push_refused", `${host} refused the push: ${said}`);
  }
  if (/No space left on device/.test(text)) return unreachable(`The disk is full, so ${name} cannot be updated.`);
  if (/HOST IDENTIFICATION HAS CHANGED|Host key verification failed/.test(text)) {
    return refused(
      "host_key_changed",
      `The SSH host key of ${host} has changed. If that is expected, remove its line from ${knownHosts}.`,
    );
  }
  if (remote.credential && /Load key .*(invalid format|error in libcrypto|passphrase)/.test(text)) {
    const message = `The SSH key for ${name} cannot be read. Give the whole private key, with no passphrase.`;
    return new UpstreamError("needs_credential", "bad_ssh_key", message);
  }
  if (
    /Authentication failed|could not read (Username|Password)|(error:|HTTP) 40[13]|Permission denied \(/.test(text) ||
    (kind === "ssh" && /Permission to .* denied|read.only|not allowed to|access denied/i.test(text))
  ) {
    return refusedCredential(remote);
  }
  if (remote.confined && /returned error: 30\d/.test(text)) {
    const remedy = "Attach the address that it leads to, which often ends in .git.";
    return refused("address_refused", `${url} redirects, which is followed only for a trusted repository. ${remedy}`);
  }
  if (/Could not resolve host/i.test(text)) return unreachable(`The host ${host} is not known. Check the address.`);
  if (
    /repository.* not found|cannot find repo|could not be found|not appear to be a git repo|is this a git repo|: 404/i.test(
      text,
    )
  ) {
    if (kind === "path") {
      return refused("repository_not_found", `The server has no git repository at ${url}, or may not read it.`);
    }
    const message = `${host} has no repository at ${url}. Check the address; if it is private, give a credential that can read it.`;
    return new UpstreamError("needs_credential", "repository_not_found", message);
  }
  if (/certificate (problem|verif|subject)/i.test(text)) {
    return unreachable(
      `The server does not trust the certificate of ${host}. Name its authority in GIT_SSL_CAINFO. (${said})`,
    );
  }
  return unreachable(`Could not reach ${name} at ${host}: ${said}`);
}

export function withoutSecret(text: string, { credential }: Remote): string {
  const hidden = text.replace(/\b(Basic|Bearer) [\w+/=.-]{12,}/g, "$1 …");
  return createMasker(credential?.kind === "token" ? [{ value: credential.token, mask: "…" }] : []).text(hidden);
}

function gist(text: string): string {
  return text
    .split(/[\r\n]+/)
    .filter(
      (line) => !/^(To |Done$|hint:|Warning: Perm|error: failed to push|Please make sure|and the repo)/.test(line),
    )
    .map((line) =>
      line.replace(/^(remote: *|fatal: *|error: *|!\t\S+\t\[remote rejected\])+/, "").replace(/\p{Cc}/gu, " "),
    )
    .join(" ")
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, 1500);
}

/** `reason` is a sentence for a person, with the remedy. */
export type PushResult =
  | { kind: "ok" }
  /** The branch has commits that the pushed one lacks. The mirror has them by now. */
  | { kind: "moved"; reason: string }
  /** A protected branch, a hook, or a checkout with changes. */
  | { kind: "refused"; reason: string }
  | { kind: "needs_credential"; reason: string }
  | { kind: "unreachable"; reason: string };
