import { describeLostVolumes, type Project, projectApi } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { useAllowed, useCall, useTasks } from "../../data/index.ts";
import {
  Button,
  Dialog,
  DialogButton,
  DialogFooter,
  discardDrafts,
  ErrorText,
  expendable,
  Field,
  Form,
  Input,
  Textarea,
} from "../../ui/index.ts";
import { paths, useNavigate } from "../../ui/navigation/index.ts";
import { Card } from "../settings-form/card.tsx";
import { splitList } from "../settings-form/fields.ts";
import { SettingsForm } from "../settings-form/settings-form.tsx";

const CONSEQUENCES =
  "Its tasks, threads, sandboxes, and all work that has not reached upstream, are deleted for good. Upstream repositories are left as they are.";

function DeleteDialog({ project, onClose }: { project: Project; onClose: () => void }): ReactNode {
  const navigate = useNavigate();
  const [typed, setTyped] = useState("");
  const remove = useCall(projectApi.remove, {
    onSuccess() {
      discardDrafts(project.id);
      navigate(paths.home);
    },
  });
  const lost = describeLostVolumes(useTasks(project.id).data ?? []);
  return (
    <Dialog onClose={onClose} size="sm" title={`Delete ${project.name}?`} description={`${CONSEQUENCES} ${lost}`}>
      <Form onSubmit={() => remove.mutate({ project: project.id })} className="flex flex-col gap-2">
        <Field label="Type the project's name to confirm">
          <Input {...expendable} autoComplete="off" value={typed} onChange={(event) => setTyped(event.target.value)} />
        </Field>
        <ErrorText error={remove.error} />
        <DialogFooter>
          <Button onClick={onClose}>Go back</Button>
          <Button type="submit" variant="danger" disabled={typed.trim() !== project.name} busy={remove.isPending}>
            Delete project
          </Button>
        </DialogFooter>
      </Form>
    </Dialog>
  );
}

export function General({ project }: { project: Project }): ReactNode {
  const administers = useAllowed("administer");
  const { description, technologies, guidelines } = project.settings;
  return (
    <>
      <SettingsForm
        project={project}
        title="Project"
        saved={{ name: project.name, description, technologies: technologies.join(", ") }}
        toChange={({ name, description, technologies }) => ({
          name,
          settings: { description, technologies: splitList(technologies, /,/) },
        })}
      >
        {({ bind }) => (
          <>
            <Field label="Name" hint={administers ? undefined : "Only an administrator can rename a project."}>
              <Input required disabled={!administers} maxLength={100} {...bind("name")} />
            </Field>
            <Field label="Description">
              <Textarea rows={2} {...bind("description")} />
            </Field>
            <Field label="Technologies" hint="Separated by commas.">
              <Input placeholder="TypeScript, Postgres" {...bind("technologies")} />
            </Field>
          </>
        )}
      </SettingsForm>
      <SettingsForm
        project={project}
        title="Guidelines"
        description="They go into every prompt: conventions, how to test, what to leave alone."
        saved={{ guidelines }}
        toChange={(settings) => ({ settings })}
      >
        {({ bind }) => <Textarea aria-label="Guidelines" rows={8} {...bind("guidelines")} />}
      </SettingsForm>
      <Card
        title="Delete this project"
        description={CONSEQUENCES}
        footer={
          <DialogButton
            size="sm"
            variant="danger"
            dialog={(close) => <DeleteDialog project={project} onClose={close} />}
          >
            Delete…
          </DialogButton>
        }
      />
    </>
  );
}
