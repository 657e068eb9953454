import { type Suggestion, suggestionApi } from "@deskhand/protocol";
import { queryOptions, useQueryClient } from "@tanstack/react-query";
import { api } from "../../data/index.ts";

/** The dialog is open while the address has this parameter. */
export const SUGGESTING = "suggestion";

/** Nothing reloads it under the hands of someone who is editing it. Its dialog forgets it on closing. */
export const suggestionQuery = (projectId: string) =>
  queryOptions({
    queryKey: ["suggestion", projectId],
    queryFn: () => api.call(suggestionApi.show, { project: projectId }),
    staleTime: "static",
  });

export const hasParts = ({ setup, startup, variables, checks }: Suggestion): boolean =>
  Boolean(setup || startup || variables.length + checks.length > 0);

/** Says whether a new repository's suggestion is worth showing. One that fails to load is, for its error. */
export function useHasSuggestion(): (projectId: string) => Promise<boolean> {
  const queries = useQueryClient();
  return async (projectId) => {
    const query = suggestionQuery(projectId);
    const found = await queries.fetchQuery(query).catch(() => null);
    const worthIt = !found || hasParts(found) || found.unused.length > 0;
    if (!worthIt) queries.removeQueries(query);
    return worthIt;
  };
}
