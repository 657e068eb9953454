import { finishDemo, installFromPreset, SIGN_IN_LINK, uninstall, useFreePort } from "./testing/first-start.ts";
import { expect, PASSWORD, test } from "./testing/machine.ts";

/** Follows its address as far as the link. */
const BROWSER = `cat > /usr/local/bin/xdg-open <<'END'
#!/usr/local/bin/node
fetch(process.argv[2], { redirect: "manual" }).then((reply) =>
  require("fs").appendFileSync("/tmp/opened", reply.headers.get("location")));
END
chmod 755 /usr/local/bin/xdg-open`;

test("with the system's engine and a terminal, a clone with autocrlf finishes the demo", async ({ startMachine }) => {
  const machine = await startMachine({ packages: ["docker.io"], sudo: "password", gitConfig: ["core.autocrlf=true"] });
  await machine.run(BROWSER, { asRoot: true });
  await machine.startSystemEngine();
  await useFreePort(machine);
  const start = () => machine.start("exec npm start", { terminal: true, env: { DISPLAY: ":0" } });
  let server = start();

  const [link] = await test.step("with no registry, the first start asks once for sudo", async () => {
    await server.prints(/build the desktop's Debian system\s+\[sudo\] password/);
    server.type(`${PASSWORD}\n`);
    const [link] = await server.prints(SIGN_IN_LINK);
    expect(server.output.match(/needs root|password|Y\/n/g)).toEqual(["needs root", "password"]);
    expect(server.output).toMatch(/\[6\/6\] Trying Docker inside a sandbox: done/);
    console.log(new Set(server.output.match(/\[\d\/6\].*: done.*/g)));
    return [link];
  });
  await test.step("the browser is led to the link", () =>
    expect.poll(() => machine.run("cat /tmp/opened || true")).toBe(link));

  await test.step("it starts again with no Python, no sudo and no browser", async () => {
    server.type("\x03");
    expect(await server.exited).toBe(0);
    // mmdebstrap brought Python in.
    await machine.run("apt-get purge --yes python3-minimal && rm /etc/sudoers.d/* /tmp/opened", { asRoot: true });
    await machine.run("! command -v python3 && rm -rf ~/.cache/deskhand/registries");
    server = start();
    await server.prints(SIGN_IN_LINK);
    expect(server.output).not.toMatch(/\[\d\/\d\]/);
  });

  const task = await test.step("the demo finishes", () => finishDemo(machine));
  await test.step("apt and pip work in its sandbox", () => installFromPreset(machine, task));
  await test.step("doctor finds nothing wrong", () => machine.run("npx deskhand doctor"));
  await machine.run("test ! -e /tmp/opened");

  await test.step("uninstall leaves no container or volume", async () => {
    server.type("\x03");
    expect(await server.exited).toBe(0);
    await uninstall(machine);
    expect(await machine.run("docker ps --all --quiet && docker volume ls --quiet")).toBe("");
  });
});
