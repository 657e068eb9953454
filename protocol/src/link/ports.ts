import * as z from "zod";

/** What a sandbox can reach outside itself. Each is HTTP/1.1 on a loopback port that `desk` carries over the link. */
export const OutwardService = /* @__PURE__ */ z.enum([
  "agent",
  "model",
  "git",
  "web",
  "store",
  "files",
  "integrations",
  "skills",
  "environment",
]);
export type OutwardService = z.infer<typeof OutwardService>;

export const outwardPorts: Record<OutwardService, number> = {
  agent: 4795,
  model: 4781,
  git: 4782,
  web: 4783,
  store: 4784,
  files: 4785,
  integrations: 4786,
  skills: 4789,
  environment: 4787,
};

/** The processors that agents are installed for, as Node and npm name them. */
export const Architecture = /* @__PURE__ */ z.enum(["x64", "arm64"]);
export type Architecture = z.infer<typeof Architecture>;

export function outwardUrl(service: OutwardService): string {
  return `http://127.0.0.1:${outwardPorts[service]}`;
}
