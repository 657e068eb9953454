import { networkApi, type Task } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { Globe } from "lucide-react";
import type { ReactNode } from "react";
import { api, keys, useProject } from "../../data/index.ts";
import { Empty, LinkButton, Pending } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { cell, figure, HostRow } from "./host-row.tsx";
import { modes } from "./modes.ts";
import { PendingCards } from "./pending-cards.tsx";

export function NetworkTab({ task }: { task: Task }): ReactNode {
  const settings = useProject(task.projectId).data?.settings;
  const { data, error, refetch } = useQuery({
    // A host's standing follows from the project's settings, too.
    queryKey: [...keys.network(task.id), settings?.networkMode, settings?.allowRegistries, settings?.allowedHosts],
    queryFn: () => api.call(networkApi.list, { task: task.id }),
    placeholderData: (last, query) => (query?.queryKey[1] === task.id ? last : undefined),
  });
  // By name, so that a row does not move from under the pointer while requests come in.
  const hosts = data?.toSorted((a, b) => a.host.localeCompare(b.host));
  const mode = settings && modes[settings.networkMode];
  return (
    <section aria-label="Network" className="@container flex min-h-0 flex-1 flex-col overflow-y-auto">
      <div className="flex shrink-0 items-center gap-3 border-b px-3 py-1.5">
        <p className="mr-auto text-xs text-muted">
          <span className="font-medium text-fg">{mode && `${mode.label} mode.`}</span> {mode?.effect}
        </p>
        <LinkButton href={paths.projectSettings(task.projectId, "network")} size="sm" variant="ghost">
          Network settings
        </LinkButton>
      </div>
      <div className="space-y-2 border-b p-3 empty:hidden">
        <PendingCards task={task} />
      </div>
      {!hosts && <Pending error={error} onRetry={refetch} />}
      {hosts?.length === 0 && (
        <Empty icon={Globe} title="No requests yet">
          Each host that the sandbox asks for is listed here, with what was decided.
        </Empty>
      )}
      {hosts && hosts.length > 0 && (
        <table aria-label="Hosts" className="w-full text-xs">
          <thead className="text-left text-muted [&_th]:font-medium">
            <tr className="border-b">
              <th className={cell}>Host</th>
              <th className={cell}>Access</th>
              {["Connections", "Sent", "Received", "Last"].map((name) => (
                <th key={name} className={figure}>
                  {name}
                </th>
              ))}
              <th className="relative">
                <span className="sr-only">Action</span>
              </th>
            </tr>
          </thead>
          <tbody>
            {hosts.map((row) => (
              <HostRow key={row.host} taskId={task.id} row={row} />
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}
