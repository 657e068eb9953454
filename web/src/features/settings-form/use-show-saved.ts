import type { Project } from "@deskhand/protocol";
import { useQueryClient } from "@tanstack/react-query";
import { keys } from "../../data/index.ts";

/** Shows a saved project at once: waiting for its event would flash the old values back into the form. */
export function useShowSaved(): (saved: Project) => void {
  const queries = useQueryClient();
  return (saved) => {
    queries.setQueriesData<Project[]>({ queryKey: keys.projects }, (all) =>
      all?.map((each) => (each.id === saved.id ? saved : each)),
    );
  };
}
