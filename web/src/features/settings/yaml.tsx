import { type Project, projectApi } from "@deskhand/protocol";
import { Download, Upload } from "lucide-react";
import type { ReactNode } from "react";
import { keys, useReply } from "../../data/index.ts";
import { Allowed, buttonClass, DialogButton, Pending } from "../../ui/index.ts";
import { CodeEditor } from "../editor/code-editor.tsx";
import { Card } from "../settings-form/card.tsx";
import { ImportYamlDialog } from "./import-yaml-dialog.tsx";

export function Yaml({ project }: { project: Project }): ReactNode {
  const exported = useReply([...keys.projects, project.id, "yaml"], projectApi.export, { project: project.id });
  const yaml = exported.data?.yaml;
  return (
    <Card
      title="Project YAML"
      description="These settings as a file. Apply it with “deskhand apply -f”, or import it here, as often as you like."
      footer={
        <>
          <Allowed to="maintain">
            <DialogButton size="sm" icon={Upload} dialog={(close) => <ImportYamlDialog onClose={close} />}>
              Import…
            </DialogButton>
          </Allowed>
          {yaml !== undefined && (
            <a
              href={`data:application/yaml;charset=utf-8,${encodeURIComponent(yaml)}`}
              download="project.yaml"
              className={buttonClass({ size: "sm" })}
            >
              <Download aria-hidden className="size-3.5" />
              Download
            </a>
          )}
        </>
      }
    >
      {!exported.isSuccess && <Pending error={exported.error} onRetry={exported.refetch} />}
      {yaml !== undefined && (
        <CodeEditor label="Exported YAML" language="yaml" value={yaml} className="h-[min(34rem,60dvh)]" />
      )}
    </Card>
  );
}
