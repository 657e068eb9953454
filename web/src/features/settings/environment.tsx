import type { Project } from "@deskhand/protocol";
import { ScanSearch } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../ui/index.ts";
import { Link, paths, useSearchParam } from "../../ui/navigation/index.ts";
import { EnvironmentCard } from "../environment/environment-card.tsx";
import { Prepare } from "../environment/prepare.tsx";
import { ScriptCard } from "../startup/script-card.tsx";
import { SUGGESTING } from "../suggestion/use-suggestion.ts";

export function Environment({ project }: { project: Project }): ReactNode {
  const [, suggest] = useSearchParam(SUGGESTING);
  return (
    <>
      <EnvironmentCard project={project}>
        <Prepare projectId={project.id} />
      </EnvironmentCard>
      <ScriptCard project={project} kind="setup">
        <div className="flex flex-wrap items-center justify-between gap-2">
          <p className="text-muted">
            Servers belong in the{" "}
            <Link href={paths.projectSettings(project.id, "sandbox")} className="text-accent underline">
              startup script
            </Link>
            .
          </p>
          <Button size="sm" icon={ScanSearch} disabled={project.repositories.length === 0} onClick={() => suggest("1")}>
            Suggest a set-up…
          </Button>
        </div>
      </ScriptCard>
    </>
  );
}
