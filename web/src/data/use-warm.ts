import { projectApi } from "@deskhand/protocol";
import { useEffect } from "react";
import { api } from "./client.ts";

/** Asks for a spare while someone is writing a task. Without one the task only starts more slowly, so no failure is shown. */
export function useWarmSpare(projectId: string, wanted = true): void {
  useEffect(() => {
    if (wanted) api.call(projectApi.warm, { project: projectId }).catch(() => {});
  }, [projectId, wanted]);
}
