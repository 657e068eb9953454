import { type Project, type Secret, secretApi } from "@deskhand/protocol";
import { Lock, LockKeyhole, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { api, useReply } from "../../data/index.ts";
import { Badge, DialogButton, Empty, Pending, RemoveButton } from "../../ui/index.ts";
import { Card } from "../settings-form/card.tsx";
import { Item, Items } from "../settings-form/items.tsx";
import { SecretDialog } from "./secret-dialog.tsx";

function Stored({ project, secret }: { project: Project; secret: Secret }): ReactNode {
  const { name, hosts, placeholder, problem } = secret;
  return (
    <Item
      heading={
        <>
          <span className="font-mono font-medium wrap-anywhere">{name}</span>
          {hosts.map((host) => (
            <Badge key={host} className="max-w-full" icon={Lock}>
              <span className="truncate">{host}</span>
            </Badge>
          ))}
        </>
      }
      detail={
        <>
          The agent sees <span className="font-mono">{placeholder}</span>
        </>
      }
      actions={
        <>
          <DialogButton
            size="sm"
            aria-label={`Edit ${name}`}
            dialog={(close) => <SecretDialog project={project} secret={secret} onClose={close} />}
          >
            Edit
          </DialogButton>
          <RemoveButton
            label={`Remove ${name}`}
            description="Deskhand forgets its value, and its placeholder stops working at once, in running tasks too."
            confirmLabel="Remove secret"
            onConfirm={() => api.call(secretApi.remove, { project: project.id, secret: name })}
          />
        </>
      }
      problem={problem}
    />
  );
}

export function Secrets({ project }: { project: Project }): ReactNode {
  const secrets = useReply(["secrets", project.id], secretApi.list, { project: project.id });
  const taken = secrets.data?.map(({ name }) => name);

  return (
    <Card
      title="Secrets"
      description="A sandbox gets a placeholder. The real value is put in on the way to its host alone, and masked in replies. The host still needs to be allowed, like any other."
      footer={
        <DialogButton
          size="sm"
          icon={Plus}
          dialog={(close) => <SecretDialog project={project} taken={taken} onClose={close} />}
        >
          Add a secret
        </DialogButton>
      }
    >
      {secrets.isSuccess ? (
        <Items
          empty={
            <Empty icon={LockKeyhole} title="No secrets">
              Add GH_TOKEN for api.github.com, say, and gh works without the agent ever holding the token.
            </Empty>
          }
        >
          {secrets.data.map((secret) => (
            <Stored key={secret.name} project={project} secret={secret} />
          ))}
        </Items>
      ) : (
        <Pending error={secrets.error} onRetry={secrets.refetch} />
      )}
    </Card>
  );
}
