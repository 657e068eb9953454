import { useFreePort } from "./testing/first-start.ts";
import { expect, PASSWORD, test, USER } from "./testing/machine.ts";

test("a machine is refused, or asked once for sudo, before anything is built", async ({ startMachine }) => {
  const machine = await startMachine({ sudo: "password" });
  await useFreePort(machine);
  const refusalOf = async (line: string) => {
    const refused = machine.start(line);
    expect(await refused.exited).toBe(1);
    await machine.run("test ! -e orchestrator/dist && test ! -e web/out");
    return refused.stderr;
  };

  await test.step("an old git", async () => {
    await machine.run("mkdir ~/old && printf '#!/bin/sh\\necho git version 2.34.1' > ~/old/git && chmod +x ~/old/git");
    expect(await refusalOf("PATH=~/old:$PATH npm start")).toContain("git 2.34.1 cannot make Deskhand's merges");
  });

  await test.step("no engine, and no terminal in which to ask for the password", async () => {
    expect(await refusalOf("npm start")).toMatch(/needs root to install .*docker\.io.*Run it in a terminal/);
  });

  await test.step("no engine, and no apt to install one", async () => {
    await machine.run("chmod -x /usr/bin/apt-get", { asRoot: true });
    expect(await refusalOf("npm start")).toContain("No Docker engine is running");
    await machine.run("chmod +x /usr/bin/apt-get", { asRoot: true });
  });

  await test.step("a sudo that wants no password installs nothing without a yes", async () => {
    await machine.run(`echo '${USER} ALL=NOPASSWD: ALL' > /etc/sudoers.d/free`, { asRoot: true });
    const start = machine.start("exec npm start", { terminal: true });
    await start.prints(/docker\.io.*\[Y\/n\]/s);
    start.type("n\n");
    expect(await start.exited).toBe(1);
    await machine.run("rm /etc/sudoers.d/free && ! command -v dockerd", { asRoot: true });
  });

  await test.step("in a terminal, one password installs, starts and stops the engine, and builds the system", async () => {
    const start = machine.start("exec npm start", { terminal: true });
    await start.prints(/docker\.io.*start a private Docker engine.*Debian system\s+\[sudo\] password/s);
    start.type(`${PASSWORD}\n`);
    await start.prints(/Building the desktop's Debian system…/);
    await expect.poll(() => machine.run("ps -e -o comm=")).toContain("mmdebstrap");
    await machine.run("rm -r /run/sudo/ts", { asRoot: true });
    start.type("\x03");
    await start.prints(/Stopped\./);
    expect(await start.exited).toBe(130);
    expect(start.output.match(/needs root|password|Y\/n/g)).toEqual(["needs root", "password"]);
    await expect.poll(() => machine.run("ps -e -o comm=")).not.toMatch(/dockerd|mmdebstrap|turbo|micromamba/);
  });
});
