import { expect, test } from "./testing/fixtures.ts";

test("the agent installs a Debian package, and a replacement container has it too", async ({ deskhand }) => {
  const task = await deskhand.startTask("$ sudo apt-get update && sudo apt install -y -qq hello");
  const { sandbox } = await task.settled();
  expect(await task.sh("hello")).toBe("Hello, world!\n");

  await deskhand.docker("rm", "--force", sandbox.runtimeId ?? "");
  await task.until((now) => now.sandbox.state === "running" && now.sandbox.runtimeId !== sandbox.runtimeId);
  await expect.poll(() => task.sh("hello || cat /var/log/apt-restore.log")).toBe("Hello, world!\n");
});

const PRIVILEGED =
  "find / -xdev -type f -perm /6000 2> /dev/null; /usr/sbin/getcap -r /usr /opt /var /etc 2> /dev/null | sort";
const IMAGES_OWN = "/usr/bin/sudo\n/usr/bin/newgidmap cap_setgid=ep\n/usr/bin/newuidmap cap_setuid=ep\n";

for (const profile of ["nested", "strict"] as const) {
  const tag = profile === "strict" ? "@long" : [];

  test(`under ${profile}, no package gives the agent a privilege, even for a moment`, { tag }, async ({ deskhand }) => {
    const task = await deskhand.startTask("Hello", { project: await deskhand.addProject({ settings: { profile } }) });
    const { sandbox } = await task.settled();
    const confined = (script: string) =>
      deskhand.docker("exec", "-u", "root", sandbox.runtimeId ?? "", "/opt/desk/libexec/confine", "sh", "-c", script);
    expect(await task.sh(`${PRIVILEGED}; true`)).toBe(IMAGES_OWN);

    await test.step("a setuid program and one with a capability install as plain ones", async () => {
      const seen = await task.sh(`
        sudo apt-get install -y -qq at fping > /tmp/install.log 2>&1 & install=$!
        while [ -d /proc/$install ]; do
          find /usr/bin/at* /usr/bin/fping* -type f -perm /6000 2> /dev/null; /usr/sbin/getcap /usr/bin/fping 2> /dev/null
          read -t 0.02 <> <(:)
        done
        wait $install || cat /tmp/install.log`);
      expect(seen).toBe("");
      expect(await task.sh("stat -c %a /usr/bin/at /usr/bin/fping")).toBe("755\n755\n");
      expect(await task.sh(`${PRIVILEGED}; true`)).toBe(IMAGES_OWN);
    });

    await test.step("a package's script is refused them however it asks", async () => {
      const said = await confined(`exec 2>&1; cp /usr/bin/id /var/mine; unset LD_PRELOAD
        chmod u+s /var/mine; chmod g+s /var/mine; setcap cap_setuid=ep /var/mine
        python3 -c 'import os; os.open("/var/made", os.O_CREAT, 0o4755)' 2>&1 | tail -n 1`);
      expect(said.split("\n")).toEqual([
        expect.stringContaining("Operation not permitted"),
        expect.stringContaining("Operation not permitted"),
        expect.stringMatching(/not permitted|not supported/),
        expect.stringContaining("Operation not permitted"),
      ]);
      expect(await task.sh(`${PRIVILEGED}; true`)).toBe(IMAGES_OWN);
    });

    await test.step("it finds the system paths read-only, and none of the agent's files where it looks", async () => {
      await task.sh("touch ~/planted /tmp/planted");
      expect(await confined("findmnt -no options --target /proc/sys")).toMatch(/^ro,/);
      expect(await confined("umount /proc/sys 2> /dev/null || echo refused")).toBe("refused");
      expect(await confined('ls -A ~ "$(dirname "$(mktemp)")"')).not.toContain("planted");
      const visible = await confined("ls /home/agent/planted /tmp/planted 2> /dev/null; true");
      expect(visible).toBe(profile === "nested" ? "" : "/home/agent/planted\n/tmp/planted");
    });
  });
}
