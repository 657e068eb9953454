import { expect, test } from "./testing/fixtures.ts";

test("the agent installs a Debian package, and a replacement container has it too", async ({ deskhand }) => {
  const task = await deskhand.startTask("$ sudo apt-get update && sudo apt install -y -qq hello");
  const { sandbox } = await task.settled();
  expect(await task.sh("hello")).toBe("Hello, world!\n");

  await deskhand.docker("rm", "--force", sandbox.runtimeId ?? "");
  await task.until((now) => now.sandbox.state === "running" && now.sandbox.runtimeId !== sandbox.runtimeId);
  await expect.poll(() => task.sh("hello || cat /var/log/apt-restore.log")).toBe("Hello, world!\n");
});
