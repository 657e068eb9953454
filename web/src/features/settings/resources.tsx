import type { Project } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { Field, Input, Options, Select } from "../../ui/index.ts";
import { SettingsForm } from "../settings-form/settings-form.tsx";

const RESOLUTIONS = ["1280×800", "1600×1000", "1920×1080", "2560×1440", "3840×2160"];

export function Resources({ project }: { project: Project }): ReactNode {
  const { resolution, idleMinutes, cpus, memoryMb, diskMb } = project.settings;
  const size = `${resolution.width}×${resolution.height}`;
  return (
    <SettingsForm
      project={project}
      title="Resources"
      description="For each task's sandbox. One that is awake keeps its screen, CPU and memory until it next starts."
      saved={{
        size,
        idleMinutes: String(idleMinutes),
        cpus: String(cpus),
        memoryMb: String(memoryMb),
        diskMb: String(diskMb),
      }}
      toChange={(values) => {
        const [width = 0, height = 0] = values.size.split("×").map(Number);
        return {
          settings: {
            resolution: { width, height },
            idleMinutes: Number(values.idleMinutes),
            cpus: Number(values.cpus),
            memoryMb: Number(values.memoryMb),
            diskMb: Number(values.diskMb),
          },
        };
      }}
    >
      {({ bind }) => (
        <div className="grid grid-cols-2 gap-4 sm:grid-cols-3">
          <Field label="CPU cores">
            <Input type="number" required min={0.25} max={256} step="any" {...bind("cpus")} />
          </Field>
          <Field label="Memory (MB)">
            <Input type="number" required min={512} max={1_048_576} {...bind("memoryMb")} />
          </Field>
          <Field label="Disk (MB)">
            <Input type="number" required min={1} max={10_485_760} {...bind("diskMb")} />
          </Field>
          <Field label="Resolution">
            <Select {...bind("size")}>
              <Options values={[...new Set([...RESOLUTIONS, size])]} />
            </Select>
          </Field>
          <Field label="Idle timeout (minutes)">
            <Input type="number" required min={0.01} max={10_080} step="any" {...bind("idleMinutes")} />
          </Field>
        </div>
      )}
    </SettingsForm>
  );
}
