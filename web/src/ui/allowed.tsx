import type { Permission } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useAllowed } from "../data/allowed.ts";

/** Shows its children to a person who has the permission. */
export function Allowed({ to, children }: { to: Permission; children: ReactNode }): ReactNode {
  return useAllowed(to) && children;
}
