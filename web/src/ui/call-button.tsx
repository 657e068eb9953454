import type { Input, Route } from "@deskhand/protocol";
import { type ComponentProps, type ReactNode, use } from "react";
import { InProject, useAllowed } from "../data/allowed.ts";
import { useCall } from "../data/use-call.ts";
import { Button } from "./button.tsx";
import { toast } from "./toast.tsx";

type Props<R extends Route> = ComponentProps<typeof Button> & { route: R; input: Input<R> };

/** Calls a route, is busy meanwhile, and reports a failure in a toast. Whoever the route would refuse does not see it. */
export function CallButton<R extends Route>({ route, input, ...button }: Props<R>): ReactNode {
  const call = useCall(route, { onError: toast.error });
  const { access } = route;
  const allowed = useAllowed(access === "public" ? "read" : access.permission);
  const inProject = use(InProject) !== "";
  if (inProject && !allowed) return null;
  return <Button {...button} busy={call.isPending} onClick={() => call.mutate(input)} />;
}
