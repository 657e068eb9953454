import type { Credential, NewRepository, ProjectSettings, RepositoryChange } from "@deskhand/protocol";
import { conflict, notFound, UserError } from "../../../base/errors.ts";
import { newId } from "../../../base/ids.ts";
import { parseRepositoryUrl } from "../../../services/git/upstream/url.ts";

export const MAX_REPOSITORIES = 30;

export interface DraftRepository {
  id: string;
  name: string;
  url: string;
  /** `undefined` takes upstream's default branch. */
  baseBranch: string | undefined;
  primary: boolean;
  trusted: boolean;
  /** `undefined` keeps the stored one, and null forgets it. */
  credential?: Credential | null | undefined;
}

/** A project as it is, or as it is to become. Changes are worked out on drafts, and then saved whole. */
export interface Draft {
  id: string;
  name: string;
  settings: Partial<ProjectSettings>;
  yamlStartup: string | null;
  yamlSetup: string | null;
  repositories: DraftRepository[];
}

export function emptyDraft(name: string): Draft {
  return { id: newId(), name, settings: { record: true }, yamlStartup: null, yamlSetup: null, repositories: [] };
}

export function primaryOf(draft: Draft | undefined): DraftRepository | undefined {
  return draft?.repositories.find(({ primary }) => primary);
}

export function findRepository({ repositories }: Draft, idOrName: string): DraftRepository {
  const found = repositories.find(({ id }) => id === idOrName) ?? repositories.find(({ name }) => name === idOrName);
  if (!found) throw notFound("repository", idOrName);
  return found;
}

export function repositoryAt({ repositories }: Draft, url: string): DraftRepository | undefined {
  const { identity } = parseRepositoryUrl(url);
  return repositories.find((each) => parseRepositoryUrl(each.url).identity === identity);
}

export function withRepository(draft: Draft, input: NewRepository): Draft {
  const { url, name, credential } = parseRepositoryUrl(input.url);
  const twin = repositoryAt(draft, url);
  if (twin) throw conflict("repository_exists", `${url} is in this project already, as ${twin.name}.`);
  if (draft.repositories.length >= MAX_REPOSITORIES) {
    throw new UserError("too_many_repositories", `A project has at most ${MAX_REPOSITORIES} repositories.`);
  }
  const added = {
    id: newId(),
    name: freeName(name, draft),
    url,
    baseBranch: input.baseBranch,
    primary: draft.repositories.length === 0,
    trusted: true,
    credential: input.credential ?? credential,
  };
  const grown = { ...draft, repositories: [...draft.repositories, added] };
  return input.primary ? withChange(grown, added.id, { primary: true }) : grown;
}

export function withChange(draft: Draft, id: string, change: RepositoryChange): Draft {
  const changed = (repository: DraftRepository): DraftRepository => ({
    ...repository,
    baseBranch: change.baseBranch ?? repository.baseBranch,
    primary: change.primary ?? repository.primary,
    trusted: change.trusted ?? repository.trusted,
    credential: change.credential === undefined ? repository.credential : change.credential,
  });
  const other = (repository: DraftRepository) => (change.primary ? { ...repository, primary: false } : repository);
  return { ...draft, repositories: draft.repositories.map((each) => (each.id === id ? changed(each) : other(each))) };
}

/** When the primary repository goes, the next takes its place. */
export function withoutRepository(draft: Draft, id: string): Draft {
  const shrunk = { ...draft, repositories: draft.repositories.filter((each) => each.id !== id) };
  const [next] = shrunk.repositories;
  return next && !primaryOf(shrunk) ? withChange(shrunk, next.id, { primary: true }) : shrunk;
}

function freeName(base: string, { repositories }: Draft): string {
  const taken = new Set(repositories.map(({ name }) => name.toLowerCase()));
  let name = base;
  for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${base}-${count}`;
  return name;
}
