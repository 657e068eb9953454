import { environmentApi, type ProjectSettings, SETUP_PATH, STARTUP_PATH } from "@deskhand/protocol";
import { expect } from "@playwright/test";
import type { TestServer } from "./server.ts";

interface Prepared {
  files?: Record<string, string>;
  setup?: string;
  startup?: string;
  settings?: Partial<ProjectSettings>;
}

/** Adds a project with these scripts, and waits for its environment. */
export async function addPreparedProject(server: TestServer, { files, setup, startup, settings }: Prepared) {
  const upstream = server.upstream(files);
  upstream.commit("helix-specs", {
    ...(setup && { [SETUP_PATH]: setup }),
    ...(startup && { [STARTUP_PATH]: startup }),
  });
  const project = await server.addProject({ upstream, settings: { prepare: !setup, ...settings } });
  const { code, stdout, stderr } = await server.cli(["environment", "build", project.name]);
  expect(code, stdout + stderr).toBe(0);
  return { ...project, environment: await server.api.call(environmentApi.show, { project: project.id }), log: stdout };
}
