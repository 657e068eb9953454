import { can, meantBy, type Permission } from "@deskhand/protocol";
import { createContext, use } from "react";
import { ReadOnly } from "./read-only.ts";
import { useMe } from "./use-me.ts";

/** The id of the project that a part of the page is about. Empty where it is about none. */
export const InProject = createContext("");

/**
 * Whether to offer what takes this permission, in the project around it. `administer` is asked of the installation.
 * It only hides what would be refused: the server decides.
 */
export function useAllowed(permission: Permission): boolean {
  const projectId = use(InProject);
  const readOnly = use(ReadOnly);
  const me = useMe().data;
  if (readOnly || !me) return false;
  return can(me, permission, permission === "administer" ? "installation" : { projectId: meantBy(me, projectId) });
}
