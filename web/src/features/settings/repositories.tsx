import { type Project, projectApi, type Repository } from "@deskhand/protocol";
import { Ellipsis, FolderGit2, GitBranch, KeyRound, Plus, ShieldCheck, Star, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, useAllowed } from "../../data/index.ts";
import { Badge, Button, ConfirmDialog, DialogButton, Empty, IconButton, Menu, MenuItem } from "../../ui/index.ts";
import { Card } from "../settings-form/card.tsx";
import { Item, Items } from "../settings-form/items.tsx";
import { Branches } from "./branches.tsx";
import { RepositoryDialog } from "./repository-dialog.tsx";

function Attached({ project, repository }: { project: Project; repository: Repository }): ReactNode {
  const [dialog, setDialog] = useState<"edit" | "primary" | "trust" | "remove" | null>(null);
  const close = () => setDialog(null);
  const { name, url, baseBranch, primary, credential, trusted, problem } = repository;
  const mayTrust = useAllowed("administer");
  const keptHere =
    primary && project.settings.specs === "deskhand"
      ? " Its startup script is kept only in Deskhand, so copy that first."
      : "";
  const target = { project: project.id, repository: repository.id };
  return (
    <Item
      heading={
        <>
          <span className="font-medium wrap-anywhere">{name}</span>
          {primary && <Badge tone="accent">Primary</Badge>}
          <Badge className="max-w-full" icon={GitBranch}>
            <span className="truncate">{baseBranch}</span>
          </Badge>
          {credential !== "none" && <Badge icon={KeyRound}>{credential === "ssh" ? "SSH key" : "Token"}</Badge>}
          {!trusted && <Badge tone="warning">Not trusted</Badge>}
        </>
      }
      detail={
        <>
          <span className="font-mono">{url}</span>
          {!trusted && (
            <span className="block">
              It is reached only with its own credential, and has no pull requests until an administrator trusts it.
            </span>
          )}
        </>
      }
      actions={
        <>
          <Button size="sm" aria-label={`Edit ${name}`} onClick={() => setDialog("edit")}>
            Edit
          </Button>
          <Menu trigger={<IconButton icon={Ellipsis} label={`Actions for ${name}`} />}>
            <MenuItem icon={Star} disabled={primary} onSelect={() => setDialog("primary")}>
              Make primary…
            </MenuItem>
            {!trusted && mayTrust && (
              <MenuItem icon={ShieldCheck} onSelect={() => setDialog("trust")}>
                Trust…
              </MenuItem>
            )}
            <MenuItem icon={Trash2} danger onSelect={() => setDialog("remove")}>
              Remove…
            </MenuItem>
          </Menu>
        </>
      }
      problem={problem}
    >
      {dialog === "edit" && <RepositoryDialog project={project} repository={repository} onClose={close} />}
      <ConfirmDialog
        open={dialog === "primary"}
        onClose={close}
        danger={false}
        title={`Make ${name} primary?`}
        description="New tasks will start in it, with their plans and the startup script on its helix-specs branch. Earlier tasks keep their plans."
        confirmLabel="Make primary"
        onConfirm={() => api.call(projectApi.updateRepository, { ...target, body: { primary: true } })}
      />
      <ConfirmDialog
        open={dialog === "trust"}
        onClose={close}
        danger={false}
        title={`Trust ${name}?`}
        description={`This project's members will reach ${url} with the forge's shared token or the server's own git login, even if its address is private.`}
        confirmLabel="Trust repository"
        onConfirm={() => api.call(projectApi.updateRepository, { ...target, body: { trusted: true } })}
      />
      <ConfirmDialog
        open={dialog === "remove"}
        onClose={close}
        title={`Remove ${name}?`}
        description={`Deskhand forgets its credential, and keeps its copy only for the plans and diffs of earlier tasks. The upstream repository is left as it is.${keptHere}`}
        confirmLabel="Remove repository"
        onConfirm={() => api.call(projectApi.removeRepository, target)}
      />
    </Item>
  );
}

function RepositoryList({ project }: { project: Project }): ReactNode {
  return (
    <Card
      title="Repositories"
      description="Each is cloned into every task's sandbox. The primary one is the agent's working directory, and holds the plans and the startup script."
      footer={
        <DialogButton size="sm" icon={Plus} dialog={(close) => <RepositoryDialog project={project} onClose={close} />}>
          Add a repository
        </DialogButton>
      }
    >
      <Items
        empty={
          <Empty icon={FolderGit2} title="No repositories">
            Tasks run in a scratch folder, with no plan or branch.
          </Empty>
        }
      >
        {project.repositories.map((repository) => (
          <Attached key={repository.id} project={project} repository={repository} />
        ))}
      </Items>
    </Card>
  );
}

export function Repositories({ project }: { project: Project }): ReactNode {
  return (
    <>
      <RepositoryList project={project} />
      <Branches project={project} />
    </>
  );
}
