import { type Share, shareApi } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useReply } from "../../data/index.ts";
import { CallButton, Row, RowList } from "../../ui/index.ts";
import { Link, paths } from "../../ui/navigation/index.ts";
import { Lifetime } from "./lifetime.tsx";

function ShareRow({ share, withTask }: { share: Share; withTask: boolean }): ReactNode {
  const task = (
    <Link href={paths.task(share.taskId)} className="hover:underline">
      {share.taskTitle}
    </Link>
  );
  const detail = (
    <>
      By {share.createdBy} · <Lifetime {...share} />
    </>
  );
  return (
    <Row heading={withTask ? task : `Link ${share.id}`} detail={detail}>
      <CallButton size="sm" aria-label={`Revoke link ${share.id}`} route={shareApi.revoke} input={{ share: share.id }}>
        Revoke
      </CallButton>
    </Row>
  );
}

/** The view-only links in force: one task's or, given none, all. */
export function ShareList({ taskId }: { taskId?: string }): ReactNode {
  const shares = useReply(["access", "shares", taskId], shareApi.list, { query: { task: taskId } });
  return (
    <RowList query={shares} label="View-only links" empty="No link is in force.">
      {(share) => <ShareRow key={share.id} share={share} withTask={taskId === undefined} />}
    </RowList>
  );
}
