import { describeSpending, plural, type Summary, someOf, type Task } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { Link, paths } from "../../ui/navigation/index.ts";
import { Counts } from "../changes/file-header.tsx";
import { WarningList } from "../changes/warning-list.tsx";
import { CheckLine } from "../checks/check-line.tsx";
import { Fact, Part } from "./part.tsx";

const MAX_HOSTS = 8;

function Checks({ task, unchecked }: { task: Task; unchecked: boolean }): ReactNode {
  if (task.checks.length > 0) {
    return task.checks.map((check) => (
      <Link
        key={check.name}
        href={`${paths.task(task.id, "checks")}?${new URLSearchParams({ check: check.name })}`}
        className="-mx-1.5 flex items-center gap-2 rounded-md px-1.5 py-0.5 -outline-offset-2 hover:bg-subtle"
      >
        <CheckLine check={check} />
      </Link>
    ));
  }
  if (!unchecked) return "None has run yet.";
  return (
    <>
      None.{" "}
      <Link href={paths.projectSettings(task.projectId, "checks")} className="text-accent underline">
        Set up checks
      </Link>
    </>
  );
}

function describeHosts(hosts: Summary["seen"]["hosts"]): string {
  const reached = hosts.filter(({ reached }) => reached).map(({ host }) => host);
  const refused = hosts.length > reached.length ? `; ${hosts.length - reached.length} refused` : "";
  return `${someOf(reached, MAX_HOSTS) || "None"}${refused}`;
}

export function Seen({ task, summary: { seen, findings } }: { task: Task; summary: Summary }): ReactNode {
  const changed = seen.changes.filter(({ files, commits }) => files + commits > 0);
  return (
    <Part title="What Deskhand saw">
      <dl className="divide-y rounded-lg border">
        <Fact label="Checks">
          <Checks task={task} unchecked={findings.some(({ kind }) => kind === "unchecked")} />
        </Fact>
        <Fact label="Changes">
          {changed.map(({ repository, files, commits, additions, deletions }) => (
            <Link
              key={repository}
              href={paths.task(task.id, "changes")}
              className="flex w-fit flex-wrap items-center gap-x-2 hover:underline"
            >
              {seen.changes.length > 1 && `${repository}: `}
              {plural(files, "file")} in {plural(commits, "commit")}
              <Counts additions={additions} deletions={deletions} />
            </Link>
          ))}
          {changed.length === 0 && "None"}
        </Fact>
        {seen.warnings.length > 0 && (
          <Fact label="Warnings">
            <WarningList taskId={task.id} warnings={seen.warnings} className="-mx-3 -my-1.5 max-h-60" />
          </Fact>
        )}
        <Fact label="Hosts reached">
          <Link href={paths.task(task.id, "network")} className="hover:underline">
            {describeHosts(seen.hosts)}
          </Link>
        </Fact>
        <Fact label="Cost">
          <Link href={paths.task(task.id, "usage")} className="hover:underline">
            {describeSpending(seen.usage)}
          </Link>
        </Fact>
      </dl>
    </Part>
  );
}
