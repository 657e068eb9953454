import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "../data/client.ts";
import { Button } from "./button.tsx";
import { Loading } from "./spinner.tsx";

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps): ReactNode {
  return (
    <div className="flex h-full flex-1 flex-col items-center justify-center px-6 py-10 text-center">
      {Icon && (
        <span className="mb-3 rounded-lg border bg-subtle p-2.5 text-muted">
          <Icon aria-hidden className="size-5" />
        </span>
      )}
      <p className="font-medium">{title}</p>
      {children && <div className="mt-1 max-w-sm text-muted wrap-anywhere">{children}</div>}
      {action && <div className="mt-4 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

export function ErrorState({
  error,
  title = "This could not be loaded",
  onRetry,
}: {
  error: unknown;
  title?: string;
  onRetry?: () => unknown;
}): ReactNode {
  return (
    <Empty icon={CircleAlert} title={title} action={onRetry && <Button onClick={() => onRetry()}>Try again</Button>}>
      <p role="alert">{messageOf(error)}</p>
    </Empty>
  );
}

/** Stands in for data that has not come. */
export function Pending({ error, onRetry }: { error: unknown; onRetry: () => unknown }): ReactNode {
  return error ? <ErrorState error={error} onRetry={onRetry} /> : <Loading />;
}

/** A dialog's buttons are always in sight, but the end of its form, where the error goes, may not be. */
function revealInDialog(error: HTMLElement | null): void {
  if (error?.closest("[role=dialog]")) error.scrollIntoView({ block: "nearest" });
}

/** A failed action's message, in place. Shows nothing when there is no error. */
export function ErrorText({ error }: { error: unknown }): ReactNode {
  if (!error) return null;
  return (
    <p
      ref={revealInDialog}
      role="alert"
      className="rounded-md bg-danger-soft px-2.5 py-1.5 whitespace-pre-wrap text-danger wrap-anywhere"
    >
      {messageOf(error)}
    </p>
  );
}
