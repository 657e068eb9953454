import { STARTUP_PATH } from "@deskhand/protocol";
import { expect } from "vitest";
import { test } from "../projects/testing/world.ts";

test("saving makes the orphan branch upstream; a copy on the code branch is only pointed out", async ({ world }) => {
  const upstream = world.upstream("app.git", { [STARTUP_PATH]: "echo wrong branch\n" });
  await world.add({ name: "shop", repositories: [{ url: upstream.url }] });
  expect(await world.startup.show("shop")).toEqual({
    source: "none",
    script: "",
    commit: null,
    copyOnCodeBranch: true,
  });

  const saved = await world.startup.save("shop", { script: "npm ci\r\nnpm test\r\n", seen: null });
  expect(saved).toMatchObject({ source: "branch", script: "npm ci\nnpm test\n" });
  expect(upstream.git("rev-list", "helix-specs")).toBe(saved.commit);
  expect(upstream.git("show", `helix-specs:${STARTUP_PATH}`)).toBe("npm ci\nnpm test");
  expect(await world.startup.read("shop")).toEqual(saved);
});

test("a save over an unseen change is refused with that change, and other commits are no obstacle", async ({
  world,
}) => {
  const upstream = world.upstream("app.git");
  await world.add({ name: "shop", repositories: [{ url: upstream.url }] });
  const first = await world.startup.save("shop", { script: "one\n", seen: null });
  upstream.push("helix-specs", { "design/tasks/000001_cart/tasks.md": "- [ ] Cart" });
  const second = await world.startup.save("shop", { script: "two\n", seen: first.commit });

  upstream.push("helix-specs", { [STARTUP_PATH]: "theirs\n" });
  await expect(world.startup.save("shop", { script: "mine\n", seen: second.commit })).rejects.toMatchObject({
    code: "startup_changed",
    details: { script: "theirs\n", commit: upstream.git("rev-parse", "helix-specs") },
  });
  expect((await world.startup.history("shop")).map(({ author, script }) => `${author}: ${script}`)).toEqual([
    "Ada: theirs\n",
    "Deskhand: two\n",
    "Deskhand: one\n",
  ]);
});

test("of two saves at once, one lands and the other is refused", async ({ world }) => {
  await world.add({ name: "shop", repositories: [{ url: world.upstream("app.git").url }] });
  const saves = await Promise.allSettled(
    ["a", "b"].map((script) => world.startup.save("shop", { script, seen: null })),
  );
  expect(saves.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
});

test("a script pushed from outside shows up, however its editor saved it", async ({ world }) => {
  const upstream = world.upstream("app.git");
  await world.add({ name: "shop", repositories: [{ url: upstream.url }] });
  const script = "#!/bin/bash\necho café €\n";
  const windows = script.replaceAll("\n", "\r\n");
  for (const bytes of [
    Buffer.from(`\uFEFF${windows}`),
    Buffer.from(`\uFEFF${windows}`, "utf16le"),
    Buffer.from(`\uFEFF${script}`, "utf16le").swap16(),
    Buffer.from(windows.replace("€", "\x80"), "latin1"),
    Buffer.from(script.replaceAll("\n", "\r")),
  ]) {
    upstream.push("helix-specs", { [STARTUP_PATH]: bytes });
    expect(await world.startup.show("shop")).toMatchObject({ source: "branch", script });
  }
  upstream.push("helix-specs", { [STARTUP_PATH]: "#".repeat(600_000) });
  expect((await world.startup.show("shop")).script).toMatch(/over 500 kB/);
});

test("a project with no repository has nowhere to save a script, and says so", async ({ world }) => {
  await world.add({ name: "notes" });
  await expect(world.startup.save("notes", { script: "ls", seen: null })).rejects.toThrow(/Attach one first/);
  expect(await world.startup.history("notes")).toEqual([]);
});
