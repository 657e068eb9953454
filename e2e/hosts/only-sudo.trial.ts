import { finishDemo, installFromPreset, SIGN_IN_LINK, uninstall, useFreePort } from "./testing/first-start.ts";
import { expect, test } from "./testing/machine.ts";

/**
 * What matters here of Ubuntu 22.04: its name, an apt that does not trust Debian's keys by itself, and a Debian keyring
 * that ends at Debian 11. The machine's own apt keeps a whole keyring, in the place of Ubuntu's.
 */
const POSE_AS_UBUNTU = `sed -i 's/^ID=.*/ID=ubuntu/; s/^VERSION_CODENAME=.*/VERSION_CODENAME=jammy/' /usr/lib/os-release
cd /usr/share/keyrings
cp debian-archive-keyring.gpg own.gpg
sed -i 's|^deb |deb [signed-by=/usr/share/keyrings/own.gpg] |' /etc/apt/sources.list
cat debian-archive-bullseye-*.gpg > debian-archive-keyring.gpg
rm debian-archive-{bookworm,trixie}-* /etc/apt/trusted.gpg.d/*`;

test("with only sudo and no terminal, on a machine like Ubuntu, a fresh clone finishes the demo", async ({
  startMachine,
}) => {
  const machine = await startMachine({ sudo: "passwordless" });
  await machine.run(POSE_AS_UBUNTU, { asRoot: true });
  await useFreePort(machine);
  const start = () => machine.start("umask 077 && exec npm start --silent");

  await test.step("a start that is stopped in the middle of root's work leaves nothing in the way", async () => {
    const stopped = start();
    await stopped.prints(/\[5\/6\]/);
    await expect.poll(() => machine.run("ls ~/.cache/deskhand/work/system.root || true")).toContain("mmdebstrap");
    await stopped.stop();
    expect(stopped.stderr).toMatch(/^\[1\/6\] Installing npm packages… \(about \d+ min left\)\n.*\nStopped\..*\n$/s);
    await machine.run("pkill --signal KILL --full 'bootstrap[.]sh|mmdebstra[p]'", { asRoot: true });
  });

  let server = start();
  await test.step("the first start prints only its steps, and then the link", async () => {
    await server.prints(SIGN_IN_LINK);
    console.log(server.output);
    expect(server.stdout).toMatch(/^\nDeskhand is running\. Sign in here:\n\n {2}http/);
    const others = server.stderr.split("\n").filter((line) => !/^\[\d\/\d\] |left\)$|…$|^$/.test(line));
    expect(others).toEqual([]);
  });

  const task = await test.step("the demo finishes", () => finishDemo(machine));
  await test.step("apt and pip work in its sandbox", () => installFromPreset(machine, task));
  await test.step("doctor finds nothing wrong", () => machine.run("npx deskhand doctor"));

  await test.step("a later start has no steps, and finds the sandbox", async () => {
    expect(await server.stop("SIGINT")).toBe(0);
    server = start();
    await server.prints(SIGN_IN_LINK);
    expect(server.stderr).toMatch(/^(Building Deskhand…\n)?$/);
    expect(await machine.run(`npx deskhand task exec ${task.id} -- hello`)).toBe("Hello, world!");
    expect(await server.stop("SIGINT")).toBe(0);
  });

  await test.step("uninstall also stops the engine, and needs no sudo for that", async () => {
    await machine.run("rm /etc/sudoers.d/*", { asRoot: true });
    await uninstall(machine);
    expect(await machine.run("ps -e -o comm=")).not.toMatch(/dockerd|containerd|postgres/);
  });
});
