import { BUILT_IN_PROJECT, type Skill, skillApi } from "@deskhand/protocol";
import { lazy, type ReactNode, Suspense } from "react";
import { formatBytes } from "../../data/format/format.ts";
import { keys, useCall, useProject, useProjects, useReply } from "../../data/index.ts";
import { Dialog, type DialogState, ErrorText, Loading, Switch } from "../../ui/index.ts";
import { SkillSecrets } from "./skill-secrets.tsx";

const Markdown = lazy(async () => ({ default: (await import("../../ui/markdown.tsx")).Markdown }));

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex flex-col gap-2 border-t pt-4">
      <h3 className="font-semibold">{title}</h3>
      {children}
    </div>
  );
}

function Projects({ skill }: { skill: Skill }): ReactNode {
  const known = [useProject(BUILT_IN_PROJECT.id).data ?? [], useProjects().data ?? []].flat();
  // Quick clicks are sent in order, and each builds on the one before.
  const update = useCall(skillApi.update, { scope: { id: `skill-${skill.name}` } });
  const chosen = update.variables && !update.isError ? update.variables.body.projects : skill.projects;
  const give = (projects: string[] | null) => update.mutate({ skill: skill.name, body: { projects } });
  return (
    <>
      <Switch label="All projects" checked={chosen === null} onCheckedChange={(all) => give(all ? null : [])} />
      {chosen && (
        <div className="grid gap-2 sm:grid-cols-2">
          {known.map(({ id, name }) => (
            <Switch
              key={id}
              label={<span className="font-normal wrap-anywhere">{name}</span>}
              checked={chosen.includes(id)}
              onCheckedChange={(on) => give(on ? [...chosen, id] : chosen.filter((other) => other !== id))}
            />
          ))}
        </div>
      )}
      <ErrorText error={update.error} />
    </>
  );
}

function Instructions({ skill }: { skill: string }): ReactNode {
  const { data, error } = useReply([...keys.skills, skill], skillApi.show, { skill });
  if (!data) return error ? <ErrorText error={error} /> : <Loading />;
  return (
    <Suspense fallback={<Loading />}>
      <Markdown text={data.instructions} className="rounded-md border bg-canvas px-3 py-2" />
    </Suspense>
  );
}

export function SkillDialog({ skill, ...state }: DialogState & { skill: Skill }): ReactNode {
  return (
    <Dialog {...state} title={skill.name} description={skill.description}>
      <div className="flex flex-col gap-4">
        <Part title="Used by">
          <Projects skill={skill} />
        </Part>
        <Part title="Secrets">
          <SkillSecrets skill={skill} />
        </Part>
        <Part title="Files">
          <ul className="text-xs">
            {skill.files.map(({ path, size }) => (
              <li key={path} className="flex justify-between gap-4 py-0.5">
                <span className="font-mono wrap-anywhere">{path}</span>
                <span className="shrink-0 text-muted">{formatBytes(size)}</span>
              </li>
            ))}
          </ul>
          <p className="text-xs text-muted">To change them, add the folder again. Secrets and projects are kept.</p>
        </Part>
        <Part title="Instructions">
          <Instructions skill={skill.name} />
        </Part>
      </div>
    </Dialog>
  );
}
