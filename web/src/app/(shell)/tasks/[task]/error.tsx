"use client";

import type { ReactNode } from "react";
import { ErrorState } from "../../../../ui/index.ts";

export default function BrokenTab({ error }: { error: Error }): ReactNode {
  return <ErrorState error={error} onRetry={() => location.reload()} />;
}
