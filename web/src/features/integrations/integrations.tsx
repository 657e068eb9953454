import { integrationApi, type Project } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { Plug, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../../data/index.ts";
import { Button, Empty, ErrorState, Loading } from "../../ui/index.ts";
import { Card } from "../settings-form/card.tsx";
import { Items } from "../settings-form/items.tsx";
import { IntegrationDialog } from "./integration-dialog.tsx";
import { IntegrationRow } from "./integration-row.tsx";

export function Integrations({ project }: { project: Project }): ReactNode {
  const [adding, setAdding] = useState(false);
  const integrations = useQuery({
    queryKey: ["integrations", project.id],
    queryFn: () => api.call(integrationApi.list, { project: project.id }),
  });

  function list(): ReactNode {
    if (integrations.isError) return <ErrorState error={integrations.error} onRetry={integrations.refetch} />;
    if (!integrations.data) return <Loading />;
    if (integrations.data.length === 0) {
      return (
        <Empty icon={Plug} title="No integrations">
          Connect an issue tracker, a wiki or anything else that has a remote MCP server.
        </Empty>
      );
    }
    return (
      <Items>
        {integrations.data.map((integration) => (
          <IntegrationRow key={integration.name} project={project} integration={integration} />
        ))}
      </Items>
    );
  }

  return (
    <Card
      title="Integrations"
      description="Agents get the tools of these MCP servers, from a sandbox's next start. Deskhand makes each call, and the credential never enters a sandbox."
      footer={
        <Button size="sm" icon={Plus} onClick={() => setAdding(true)}>
          Add an integration
        </Button>
      }
    >
      {list()}
      {adding && (
        <IntegrationDialog
          project={project}
          taken={integrations.data?.map(({ name }) => name)}
          onClose={() => setAdding(false)}
        />
      )}
    </Card>
  );
}
