import type { ReactNode } from "react";
import { ErrorText } from "../../ui/index.ts";

/** The foot of a review: where it stands, and what can be done about it. */
export function ReviewBar({
  status,
  error,
  children,
}: {
  status: ReactNode;
  error: unknown;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="flex shrink-0 flex-col gap-2 border-t px-3 py-2">
      <ErrorText error={error} />
      <div className="flex min-h-8 flex-wrap items-center justify-end gap-2">
        <div role="status" className="min-w-0 flex-1 basis-44 text-xs text-muted wrap-anywhere empty:basis-0">
          {status}
        </div>
        {children}
      </div>
    </div>
  );
}
