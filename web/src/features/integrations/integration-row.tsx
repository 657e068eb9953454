import { type Integration, integrationApi, type Project } from "@deskhand/protocol";
import { Ellipsis, KeyRound, LogIn, Pencil, RefreshCw, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, useCall } from "../../data/index.ts";
import { Badge, Button, ConfirmDialog, IconButton, Menu, MenuItem, Switch, toast } from "../../ui/index.ts";
import { Item } from "../settings-form/items.tsx";
import { IntegrationDialog } from "./integration-dialog.tsx";

interface Props {
  project: Project;
  integration: Integration;
}

function Tools({ project, integration: { name, tools } }: Props): ReactNode {
  const set = useCall(integrationApi.setTool, { onError: toast.error });
  return (
    <details>
      <summary className="w-fit cursor-pointer text-muted">
        {tools.filter(({ enabled }) => enabled).length} of {tools.length} tools offered
      </summary>
      <ul className="mt-2 flex flex-col gap-2">
        {tools.map((tool) => (
          <li key={tool.name}>
            <Switch
              label={<span className="font-mono wrap-anywhere">{tool.name}</span>}
              hint={tool.description && <span className="line-clamp-2 wrap-anywhere">{tool.description}</span>}
              checked={tool.enabled}
              onCheckedChange={(enabled) =>
                set.mutate({ project: project.id, integration: name, body: { name: tool.name, enabled } })
              }
            />
          </li>
        ))}
      </ul>
    </details>
  );
}

function State({ signedOut, problem }: Integration): ReactNode {
  if (signedOut) return <Badge tone="warning">Not signed in</Badge>;
  return problem ? <Badge tone="danger">Failing</Badge> : <Badge tone="success">Connected</Badge>;
}

export function IntegrationRow({ project, integration }: Props): ReactNode {
  const [dialog, setDialog] = useState<"edit" | "remove" | null>(null);
  const close = () => setDialog(null);
  const { name, url, access, signedOut, problem, tools } = integration;
  const target = { project: project.id, integration: name };
  const signIn = useCall(integrationApi.signIn, { onSuccess: ({ url }) => location.assign(url), onError: toast.error });
  const check = useCall(integrationApi.check, {
    onSuccess: (checked) => checked.problem ?? toast.success(`${name} answered, and its tools are up to date.`),
    onError: toast.error,
  });
  return (
    <Item
      heading={
        <>
          <span className="font-medium">{name}</span>
          <State {...integration} />
          {access !== "none" && <Badge icon={KeyRound}>{access === "oauth" ? "OAuth" : "Token"}</Badge>}
        </>
      }
      detail={<span className="font-mono">{url}</span>}
      actions={
        <>
          {signedOut ? (
            <Button
              size="sm"
              variant="primary"
              aria-label={`Sign in to ${name}`}
              busy={signIn.isPending}
              onClick={() => signIn.mutate(target)}
            >
              Sign in
            </Button>
          ) : (
            <Button
              size="sm"
              icon={RefreshCw}
              aria-label={`Check ${name}`}
              busy={check.isPending}
              onClick={() => check.mutate(target)}
            >
              Check
            </Button>
          )}
          <Menu trigger={<IconButton icon={Ellipsis} label={`Actions for ${name}`} />}>
            {access === "oauth" && !signedOut && (
              <MenuItem icon={LogIn} onSelect={() => signIn.mutate(target)}>
                Sign in again
              </MenuItem>
            )}
            <MenuItem icon={Pencil} onSelect={() => setDialog("edit")}>
              Change address or access…
            </MenuItem>
            <MenuItem icon={Trash2} danger onSelect={() => setDialog("remove")}>
              Remove…
            </MenuItem>
          </Menu>
        </>
      }
      problem={problem}
    >
      {tools.length > 0 && <Tools project={project} integration={integration} />}
      {dialog === "edit" && <IntegrationDialog project={project} integration={integration} onClose={close} />}
      <ConfirmDialog
        open={dialog === "remove"}
        onClose={close}
        title={`Remove ${name}?`}
        description="Deskhand forgets its credential, and its tools stop working at once, in running tasks too."
        confirmLabel="Remove integration"
        onConfirm={() => api.call(integrationApi.remove, target)}
      />
    </Item>
  );
}
