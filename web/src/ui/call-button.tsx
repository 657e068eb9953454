import type { Input, Route } from "@deskhand/protocol";
import type { ComponentProps, ReactNode } from "react";
import { useCall } from "../data/use-call.ts";
import { Button } from "./button.tsx";
import { toast } from "./toast.tsx";

type Props<R extends Route> = ComponentProps<typeof Button> & { route: R; input: Input<R> };

/** Calls a route, is busy meanwhile, and reports a failure in a toast. */
export function CallButton<R extends Route>({ route, input, ...button }: Props<R>): ReactNode {
  const call = useCall(route, { onError: toast.error });
  return <Button {...button} busy={call.isPending} onClick={() => call.mutate(input)} />;
}
