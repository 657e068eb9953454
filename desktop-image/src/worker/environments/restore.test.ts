import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import { checkpointLimits } from "@deskhand/protocol/link";
import { expect, onTestFinished, test, vi } from "vitest";
import { createCapture } from "../checkpoints/capture/capture.ts";
import { walk } from "../checkpoints/capture/walk.ts";
import { createInheritedTest } from "../workspace/inherited.ts";
import { BRANCH, repository, setUp } from "../workspace/testing/volume.ts";
import { pack } from "./archive.ts";
import { describeHome } from "./builder.ts";
import { furnish } from "./restore.ts";

const SCRIPT = `mkdir -p deps node_modules docs ~/kit ~/go/module ~/.cache/{tool,zed} ~/.claude/projects ~/outputs
  head -c 300000 /dev/urandom > deps/big; touch node_modules/{1..150} 'docs/[a] b.html' made.lock
  touch ~/kit/{a,b} ~/go/module/a ~/.cache/{tool,zed}/built ~/.claude/{settings.json,projects/talk} ~/outputs/report
  chmod 555 ~/go/module; echo edited >> README.md; git config --global alias.st status`;
const TIMES = "stat -c '%n %a %y' same deps deps/big ~/go/module";

async function build() {
  const builder = setUp("echo hello > README.md; touch same; echo deps > .gitignore");
  const workspace = builder.open({ branch: null, planFolder: null, files: [{ path: ".env", content: "hunter2" }] });
  await workspace.ground();
  builder.agent(SCRIPT);
  await workspace.tidy();
  await describeHome(builder.home);
  const output = new PassThrough();
  const [archive] = await Promise.all([buffer(output), pack(builder.home, output).then(() => output.end())]);

  /** Starts a task on a volume, with a service that answers so. */
  async function start(answer: (response: ServerResponse) => unknown, volume = builder.another(), restore = () => {}) {
    const asked: string[] = [];
    const server = createServer((request, response) => {
      asked.push(`${request.method} ${request.url}`);
      return request.method === "GET" ? answer(response) : response.end();
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    const task = volume.open();
    await furnish(
      { environment: { id: "one" } },
      {
        home: volume.home,
        link: { up: async () => {}, watch: () => () => false },
        emit: (event) => event.type === "notice" && volume.notices.push(event.text),
        serviceUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      },
      (unpack) => task.prepare(async () => restore(), unpack),
    );
    return { ...volume, ...task, asked };
  }
  return { builder, archive, start, whole: (response: ServerResponse) => response.end(archive) };
}

test("a new volume gets what the script made, with its times, and nothing that was the builder's own", async () => {
  const { builder, start, whole } = await build();
  const volume = builder.another();
  builder.outside(`mkdir -p ${volume.home}/.cache/zed; touch ${volume.home}/.cache/zed/running`);
  const task = await start(whole, volume);
  expect(task.agent(TIMES).replaceAll(task.home, "")).toBe(builder.agent(TIMES).replaceAll(builder.home, ""));
  expect(task.agent("cd; find .cache .claude outputs repos/shop/.env -type f 2>&- | sort | xargs")).toBe(
    ".cache/tool/built .cache/zed/running .claude/settings.json",
  );
  expect(task.agent("git st --short; cat README.md; git config user.email")).toBe("hello\nada@example.com");
  expect(task.notices).toEqual([]);
  expect((await start(whole, volume)).asked).toEqual([]);
});

test("what came from the environment is nobody's work until it is changed", async () => {
  const { builder, start, whole } = await build();
  const task = await start(whole);
  expect(await task.publish()).toEqual({ changed: false });

  task.agent("echo mine | tee docs/guide.txt made.lock ~/kit/b; touch node_modules/more; mv deps ~/kit");
  expect(await task.publish()).toEqual({ changed: true });
  expect(task.agent("git status --short --untracked-files")).toBe("?? docs/guide.txt\n?? made.lock");
  const isInherited = createInheritedTest(task.home);
  const own = (await walk(task.home, ["kit"])).filter((file) => !isInherited(file));
  expect(own.map(({ path }) => path)).toEqual(["kit/b", "kit/deps/big"]);

  const volume = builder.another();
  const resumed = await start(whole, volume, () => volume.agent("echo saved > made.lock"));
  expect(resumed.agent("git status --short")).toBe("?? made.lock");
});

test("a file of the environment that changes during a turn is in the next checkpoint", async () => {
  const { start, whole } = await build();
  const { home, agent } = await start(whole);
  agent("echo mine > made.lock");
  const assignment = { repositories: [repository("shop")], branch: BRANCH, planFolder: null };
  const capture = createCapture({ assignment, home, stateFolders: () => [], limits: checkpointLimits });
  const upload = { has: () => false, add: async () => "chunk", commit: async () => {}, abort() {} };
  const { manifest } = await capture(upload, { previous: null, disowned: new Set(), isRoutine: true });
  expect(manifest.repositories.flatMap(({ files }) => files.map(({ path }) => path))).toEqual(["made.lock"]);
});

test("a start that was cut off is begun again from the environment", async () => {
  const { builder, start, whole } = await build();
  const volume = builder.another();
  await expect(start(whole, volume, () => volume.agent("touch half; rm deps/big; false"))).rejects.toThrow();
  expect((await start(whole, volume)).agent("ls deps; git status --short")).toBe("big");
});

test("a volume that has lost its records keeps its files, and gets no environment", async () => {
  const { builder, start, whole } = await build();
  const volume = builder.another();
  await volume.start();
  volume.agent("echo draft > ~/scratch/notes; rm -rf ~/.deskhand ~/repos");
  expect((await start(whole, volume)).agent("cat ~/scratch/notes; ls")).toBe("draft\nREADME.md\nsame");
});

test("an archive that is missing, cut or damaged leaves a clean volume, and the server is told", async () => {
  const { archive, start } = await build();
  const flipped = (at: number) => Buffer.from(archive).fill(~archive.readUInt8(at) & 255, at, at + 1);
  const answers: ((response: ServerResponse) => unknown)[] = [
    (response) => response.writeHead(404).end("There is no such environment."),
    (response) => response.write(archive.subarray(0, 200_000), () => response.destroy()),
    (response) => response.end(archive.subarray(0, -1)),
    (response) => response.end(flipped(150_000)),
    (response) => response.end(flipped(archive.length - 1)),
    (response) => response.end(),
  ];
  for (const answer of answers) {
    const task = await start(answer);
    expect(task.notices).toEqual([
      expect.stringMatching(/could not be unpacked, so this sandbox starts without it. \S/),
    ]);
    expect(task.agent("ls -A . ~ | xargs")).toMatch(
      /^.: .git .gitignore README.md same \S+: .deskhand .gitconfig inputs outputs repos scratch specs$/,
    );
    expect(readdirSync(join(task.home, ".deskhand"))).toEqual(["gitconfig", "workspace.json"]);
    await vi.waitFor(() => expect(task.asked).toEqual(["GET /one", "POST /one/damaged"]), { timeout: 20_000 });
  }
});
