import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { projectApi } from "@deskhand/protocol";
import { startHttpHost } from "../orchestrator/src/services/git/testing/http-host.ts";
import { largeFilePath, makeUpstream } from "../orchestrator/src/services/git/testing/upstream.ts";
import { expect, test } from "./testing/fixtures.ts";

test("a private repository with a submodule and large files, whose token expires while the agent works @long", async ({
  deskhand,
}) => {
  const hosted = join(deskhand.folder, "hosted");
  const host = await startHttpHost(hosted, { token: "first-s3cret" });
  try {
    const [shop, lib] = [await makeUpstream(join(hosted, "shop.git")), await makeUpstream(join(hosted, "lib.git"))];
    await shop.commit("main", {
      ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n",
      ".gitmodules": '[submodule "lib"]\npath = lib\nurl = ../lib.git\n',
      lib: { submodule: (await lib.head("main")) ?? "" },
      "old.bin": await shop.largeFile("large\n"),
    });
    const credential = { kind: "token", token: "first-s3cret" } as const;
    const repositories = ["shop.git", "lib.git"].map((name) => ({ url: host.url(name), credential }));
    const project = await deskhand.api.call(projectApi.create, {
      body: { name: "private", repositories, settings: { provider: "scripted" } },
    });

    const prompt = "$ git pull && cat old.bin lib/README.md > new.bin && git add . && git commit -m New && git push";
    const task = await deskhand.startTask(prompt, { project: { id: project.id, upstream: deskhand.upstream({}) } });
    await task.settled();
    const oid = /sha256:(\w+)/.exec((await shop.read(task.branch, "new.bin")) ?? "")?.[1] ?? "";
    expect(await readFile(largeFilePath(shop.path, oid), "utf8")).toBe("large\nhello\n");
    expect(
      await task.sh("env | grep -c first-s3cret; grep -rl first-s3cret ~/repos ~/specs ~/.gitconfig ~/.deskhand; true"),
    ).toBe("0\n");

    host.token = "second-s3cret";
    await task.say("$ echo late > late && git add . && git commit -m Late");
    const waiting = await task.until(({ needs }) => needs?.kind === "push");
    expect(waiting.pushes).toMatchObject([{ repository: "shop", state: "needs_credential" }]);
    await deskhand.api.call(projectApi.updateRepository, {
      project: project.id,
      repository: waiting.pushes[0]?.repositoryId ?? "",
      body: { credential: { ...credential, token: host.token } },
    });
    await task.until(({ pushes }) => pushes.length === 0);
    expect(await shop.read(task.branch, "late")).toBe("late\n");
    expect(deskhand.output + JSON.stringify(await task.thread())).not.toContain("s3cret");
  } finally {
    await host.close();
  }
});
