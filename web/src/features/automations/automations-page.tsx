import { automationApi, type SavedAutomation } from "@deskhand/protocol";
import { CalendarClock, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { keys, useAllowed, useProject, useReply } from "../../data/index.ts";
import { Button, Empty, PageHeader, Pending } from "../../ui/index.ts";
import { paths, usePlace, useSearchParam } from "../../ui/navigation/index.ts";
import { AddressDialog } from "./address-dialog.tsx";
import { AutomationCard } from "./automation-card.tsx";
import { AutomationDialog } from "./automation-dialog.tsx";

export function AutomationsPage(): ReactNode {
  const { projectId } = usePlace();
  const project = useProject(projectId);
  const list = useReply(keys.automations(projectId), automationApi.list, { project: projectId });
  const mayEdit = useAllowed("maintain");
  const [chosen, setChosen] = useSearchParam("runs");
  const [adding, setAdding] = useState(false);
  const [saved, setSaved] = useState<SavedAutomation | null>(null);
  const open = chosen ?? list.data?.[0]?.id;

  function body(): ReactNode {
    if (!list.data) return <Pending error={list.error} onRetry={list.refetch} />;
    if (list.data.length === 0) {
      return (
        <Empty
          icon={CalendarClock}
          title="No automations yet"
          action={mayEdit && <Button onClick={() => setAdding(true)}>Add the first automation</Button>}
        >
          Start a task each night, when another system calls, or when an issue gets a label. Its work waits for your
          review.
        </Empty>
      );
    }
    return (
      <div className="relative min-h-0 flex-1 overflow-y-auto [scrollbar-gutter:stable]">
        <div className="mx-auto flex max-w-4xl flex-col gap-4 p-3 lg:p-6">
          {list.data.map((automation) => (
            <AutomationCard
              key={automation.id}
              automation={automation}
              open={open === automation.id}
              onOpen={(wanted) => setChosen(wanted ? automation.id : "none")}
              onSaved={setSaved}
            />
          ))}
        </div>
      </div>
    );
  }

  return (
    <>
      <PageHeader
        title="Automations"
        parent={project.data && { label: project.data.name, href: paths.project(projectId) }}
      >
        {mayEdit && (
          <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
            New automation
          </Button>
        )}
      </PageHeader>
      {body()}
      {adding && <AutomationDialog projectId={projectId} onSaved={setSaved} onClose={() => setAdding(false)} />}
      {saved?.secret && <AddressDialog automation={saved} onClose={() => setSaved(null)} />}
    </>
  );
}
