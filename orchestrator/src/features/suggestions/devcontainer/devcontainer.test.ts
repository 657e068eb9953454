import { expect, test } from "vitest";
import { makeHome, suggestFor } from "../testing/trees.ts";

/** One of the specification's variables. */
const ref = (name: string) => `\${${name}}`;

test("commands of each form run in the specification's order, and those that create the container run once", () => {
  const files = {
    ".devcontainer/devcontainer.json": `{
      // Comments and a last comma are allowed.
      "postCreateCommand": { "seed": "cd /; tool seed; exit 0", "docs": ["tool", "a && b", "$HOME"] },
      "onCreateCommand": "tool one && tool '${ref("containerWorkspaceFolder")}'",
      "postStartCommand": ["tool", "serve"], /* It stays running. */
    }`,
  };
  const { setup, startup } = suggestFor(files);
  const home = makeHome(files, ["tool"]);
  expect(home.run(setup).calls).toEqual([
    ["shop", "tool", "one"],
    ["shop", "tool", "/home/agent/repos/shop"],
    ["/", "tool", "seed"],
    ["shop", "tool", "a && b", "$HOME"],
  ]);
  expect(home.run(startup).calls).toEqual([["shop", "tool", "serve"]]);
});

test("variables and ports are taken, and all that is not is named", () => {
  const config = {
    name: "Shop",
    image: "debian",
    initializeCommand: "make",
    postCreateCommand: `echo ${ref("localEnv:USER")}`,
    postAttachCommand: 4,
    features: { "example.test/features/terraform:1": {} },
    containerEnv: { MODE: "test", WORKERS: 2, "NOT-A-NAME": "", TOKEN: ref("localEnv:TOKEN") },
    remoteEnv: {
      MODE: "dev",
      PATH: `${ref("containerEnv:PATH")}:/x`,
      ZONE: ref("localEnv:TZ:UTC"),
      COPY: ref("containerEnv:MODE"),
    },
    forwardPorts: [3000, "localhost:3001", "db:5432"],
    portsAttributes: { 3000: { label: "Shop" } },
  };
  const { setup, variables, ports, unused } = suggestFor({ ".devcontainer.json": config });
  expect(setup).toBe("");
  expect(variables.map(({ name, value }) => `${name}=${value}`)).toEqual([
    "MODE=dev",
    "WORKERS=2",
    `PATH=${ref("PATH")}:/x`,
    "ZONE=UTC",
  ]);
  expect(ports.map(({ port, label }) => [port, label])).toEqual([
    [3000, "Shop"],
    [3001, ""],
  ]);
  expect(unused.map(({ what }) => what)).toEqual([
    ...["image", "initializeCommand", "The feature example.test/features/terraform:1"],
    ...["postCreateCommand", "postAttachCommand"],
    ...["The variable NOT-A-NAME", "The variable TOKEN", "The variable COPY", "The port db:5432"],
  ]);
});

test("a server that the container starts is not started a second time", () => {
  const { startup } = suggestFor({
    "package.json": { scripts: { dev: "vite" } },
    ".devcontainer.json": { postAttachCommand: "npm run dev" },
  });
  expect(startup.match(/npm run dev/g)).toHaveLength(1);
});
