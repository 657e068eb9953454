import type { Subject } from "@deskhand/protocol";
import { parseRepositoryUrl } from "../../../services/git/upstream/url.ts";
import { forbidden, isAdministrator } from "../../../work/people/allowed.ts";
import type { Draft, DraftRepository } from "./draft.ts";

/**
 * The change as this subject may make it: what they attach is trusted only if they are an administrator.
 * With no subject, the change is the server's own.
 */
export function asAllowed(before: Draft | undefined, after: Draft, subject: Subject | undefined): Draft {
  if (!subject || isAdministrator(subject)) return after;
  // All projects share one set of names, so choosing a name would show which are taken.
  if (before?.name !== after.name) throw forbidden("Only an administrator may add or rename a project.");

  function allowed(repository: DraftRepository): DraftRepository {
    const { id, name, url, trusted, credential } = repository;
    const old = before?.repositories.find((each) => each.id === id);
    if (!old && parseRepositoryUrl(url).kind === "path") {
      throw forbidden("Only an administrator may attach a path on the server. Give an HTTPS or SSH address.");
    }
    if (!old) return { ...repository, trusted: false };
    if (trusted !== old.trusted) throw forbidden("Only an administrator may trust a repository.");
    if (trusted && credential === null) {
      throw forbidden(
        `With no credential, ${name} would be reached with the server's own. Replace the credential, or ask an administrator.`,
      );
    }
    return repository;
  }
  return { ...after, repositories: after.repositories.map(allowed) };
}
