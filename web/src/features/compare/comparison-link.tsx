import type { Task } from "@deskhand/protocol";
import { Split } from "lucide-react";
import type { ReactNode } from "react";
import { LinkButton } from "../../ui/index.ts";
import { comparisonPath } from "../wall-layout/address.ts";
import { useApproaches } from "./use-approaches.ts";

export function ComparisonLink({ task }: { task: Task }): ReactNode {
  const approaches = useApproaches(task);
  if (approaches.length < 2) return null;
  return (
    <LinkButton href={comparisonPath(approaches)} size="sm" variant="ghost" icon={Split}>
      <span className="max-sm:sr-only">Compare {approaches.length} approaches</span>
    </LinkButton>
  );
}
