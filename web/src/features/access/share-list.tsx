import { type Share, shareApi } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, useCall } from "../../data/index.ts";
import { Button, Pending, toast } from "../../ui/index.ts";
import { Link, paths } from "../../ui/navigation/index.ts";
import { Lifetime } from "./lifetime.tsx";

function ShareRow({ share, withTask }: { share: Share; withTask: boolean }): ReactNode {
  const revoke = useCall(shareApi.revoke, { onError: toast.error });
  return (
    <li className="flex items-center gap-3 px-4 py-2.5">
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">
          {withTask ? (
            <Link href={paths.task(share.taskId)} className="hover:underline">
              {share.taskTitle}
            </Link>
          ) : (
            `Link ${share.id}`
          )}
        </p>
        <p className="text-xs text-muted">
          By {share.createdBy} · <Lifetime {...share} />
        </p>
      </div>
      <Button
        size="sm"
        aria-label={`Revoke link ${share.id}`}
        busy={revoke.isPending}
        onClick={() => revoke.mutate({ share: share.id })}
      >
        Revoke
      </Button>
    </li>
  );
}

/** The view-only links in force: one task's or, given none, all. */
export function ShareList({ taskId }: { taskId?: string }): ReactNode {
  const { data, error, refetch } = useQuery({
    queryKey: ["access", "shares", taskId],
    queryFn: () => api.call(shareApi.list, { query: { task: taskId } }),
  });
  if (!data) return <Pending error={error} onRetry={refetch} />;
  if (data.length === 0) return <p className="px-4 py-2.5 text-muted">No link is in force.</p>;
  return (
    <ul aria-label="View-only links" className="divide-y">
      {data.map((share) => (
        <ShareRow key={share.id} share={share} withTask={taskId === undefined} />
      ))}
    </ul>
  );
}
