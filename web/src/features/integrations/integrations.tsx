import { integrationApi, type Project } from "@deskhand/protocol";
import { Plug, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useReply } from "../../data/index.ts";
import { DialogButton, Empty, Pending } from "../../ui/index.ts";
import { Card } from "../settings-form/card.tsx";
import { Items } from "../settings-form/items.tsx";
import { IntegrationDialog } from "./integration-dialog.tsx";
import { IntegrationRow } from "./integration-row.tsx";

export function Integrations({ project }: { project: Project }): ReactNode {
  const integrations = useReply(["integrations", project.id], integrationApi.list, { project: project.id });
  const taken = integrations.data?.map(({ name }) => name);

  return (
    <Card
      title="Integrations"
      description="Agents get the tools of these MCP servers, from a sandbox's next start. Deskhand makes each call, and the credential never enters a sandbox."
      footer={
        <DialogButton
          size="sm"
          icon={Plus}
          dialog={(close) => <IntegrationDialog project={project} taken={taken} onClose={close} />}
        >
          Add an integration
        </DialogButton>
      }
    >
      {integrations.isSuccess ? (
        <Items
          empty={
            <Empty icon={Plug} title="No integrations">
              Connect an issue tracker, a wiki or anything else that has a remote MCP server.
            </Empty>
          }
        >
          {integrations.data.map((integration) => (
            <IntegrationRow key={integration.name} project={project} integration={integration} />
          ))}
        </Items>
      ) : (
        <Pending error={integrations.error} onRetry={integrations.refetch} />
      )}
    </Card>
  );
}
