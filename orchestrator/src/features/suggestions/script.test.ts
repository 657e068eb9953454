import { Suggestion } from "@deskhand/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { makeHome, suggestFor } from "./testing/trees.ts";

test("the startup script repeats slow work only if it is missing, outdated, or failed last time", () => {
  const files = { "pom.xml": "<project/>", "core/pom.xml": "<project/>", "README.md": "" };
  const { setup, startup } = suggestFor(files);
  const home = makeHome(files, ["mvn"]);
  const builds = () => home.run(startup).calls.length;
  expect(home.run(setup).calls).toHaveLength(1);
  home.write("repos/shop/README.md", "Changed");
  expect(builds()).toBe(0);

  home.write("repos/shop/core/pom.xml", "<project><dependencies/></project>");
  home.write("failing", "");
  expect(home.run(startup).status).toBe(1);
  home.remove("failing");
  expect([builds(), builds()]).toEqual([1, 0]);

  home.remove(".m2");
  expect([builds(), builds()]).toEqual([1, 0]);
});

const awkward = fc.string({
  unit: fc.constantFrom(..."'\"\\$`;&|<>*?!#~ (){}[]-=é", "$(tool)", "tool"),
  minLength: 1,
  maxLength: 10,
});

test("a folder's name and a command's words reach the program as they are", () => {
  const property = fc.property(awkward, fc.array(fc.oneof(awkward, fc.constant("a\nb"))), (folder, words) => {
    const files = { [`${folder}/go.mod`]: "", ".devcontainer.json": { postCreateCommand: ["tool", ...words] } };
    expect(makeHome(files, ["go", "tool"]).run(suggestFor(files).startup)).toEqual({
      status: 0,
      calls: [
        [`shop/${folder}`, "go", "mod", "download"],
        ["shop", "tool", ...words],
      ],
    });
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});

test("a line break in a file's name does not end the comment that names it", () => {
  const files = { ".devcontainer/a\ntool #/devcontainer.json": { postCreateCommand: "true" }, "b\ntool #/go.mod": "" };
  expect(makeHome(files, ["go", "tool"]).run(suggestFor(files).setup)).toEqual({ status: 0, calls: [] });
});

test("a manifest of any shape gives a suggestion that could be accepted", () => {
  const keys = fc.constantFrom(
    ...["scripts", "dev", "workspaces", "packages", "packageManager", "dependencies", "engines", "__proto__"],
    ...["postCreateCommand", "postStartCommand", "containerEnv", "forwardPorts", "portsAttributes", "features"],
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.jsonValue({ maxDepth: 1 }),
      fc.array(tie("value")),
      fc.dictionary(keys, tie("value")),
    ),
  }));
  const property = fc.property(fc.dictionary(keys, value), (manifest) => {
    const suggestion = suggestFor({
      "package.json": manifest,
      "a/package.json": manifest,
      ".devcontainer.json": manifest,
    });
    expect(Suggestion.safeParse({ ...suggestion, conflicts: [] }).error).toBeUndefined();
    expect(suggestion.setup + suggestion.startup).not.toContain("\0");
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
