import type { Task } from "@deskhand/protocol";
import { Split } from "lucide-react";
import type { ReactNode } from "react";
import { buttonClass } from "../../ui/index.ts";
import { Link } from "../../ui/navigation/index.ts";
import { comparisonPath } from "../wall-layout/address.ts";
import { useApproaches } from "./use-approaches.ts";

export function ComparisonLink({ task }: { task: Task }): ReactNode {
  const approaches = useApproaches(task);
  if (approaches.length < 2) return null;
  return (
    <Link href={comparisonPath(approaches)} className={buttonClass({ size: "sm", variant: "ghost" })}>
      <Split aria-hidden className="size-3.5" />
      <span className="max-sm:sr-only">Compare {approaches.length} approaches</span>
    </Link>
  );
}
