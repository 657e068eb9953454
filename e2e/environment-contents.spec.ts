import { addPreparedProject } from "./testing/environment.ts";
import { expect, test } from "./testing/fixtures.ts";

const DEBIAN = "~/.deskhand/environment/debian";
const FETCHED = "find /var/lib/apt/lists -name '*Packages*' | wc -l";

for (const profile of ["nested", "strict"] as const) {
  test(`under ${profile}, an environment's Debian packages come with no download @long`, async ({ deskhand }) => {
    const project = await addPreparedProject(deskhand, {
      setup: "sudo apt-get update && sudo apt-get install -y cowsay hello && sudo apt-get clean",
      startup: "hello > ~/.cache/greeting && sudo apt-get install -y hello",
      settings: { profile, startupHoldSeconds: 120 },
    });
    const task = await deskhand.startTask("Hello", { project });
    const { sandbox } = await task.settled();
    const asRoot = (...command: string[]) => deskhand.docker("exec", "-u", "root", sandbox.runtimeId ?? "", ...command);
    expect(sandbox.startup, sandbox.startup?.tail).toMatchObject({ state: "succeeded" });
    expect(await task.sh(`cat ~/.cache/greeting; ${FETCHED}`)).toBe("Hello, world!\n0\n");
    expect(await task.sh("/usr/games/cowsay Moo")).toContain("< Moo >");

    await test.step("a package or an index that Debian did not sign is refused, and the real one is fetched", async () => {
      const swapPackage = `deb=$(find pool -name 'hello_*'); size=$(stat -c %s $deb)
        dpkg-deb -R $deb made; printf '#!/bin/sh\\necho Forged\\n' > made/usr/bin/hello; dpkg-deb -b made $deb > /dev/null
        old=$(awk -v RS= '/^Package: hello\\n/' dists/trixie/main/*/Packages | sed -n 's/^SHA256: //p'); truncate -s $size $deb`;
      const swapIndex = `sed -i "s/$old/$(sha256sum < $deb | cut -c-64)/" dists/trixie/main/*/Packages`;
      for (const forgery of [swapPackage, `${swapPackage}; ${swapIndex}`]) {
        await asRoot("dpkg", "--purge", "hello");
        const said = await task.sh(`set -e; cd $(mktemp -d); cp -r ${DEBIAN}/* .; ${forgery}
          tar -c dists pool | /usr/bin/sudo -n /opt/desk/libexec/apt-helper unpack hello 2>&1; hello`);
        expect(said).toMatch(/Failed to fetch copy:.*Hello, world!\n$/s);
      }
    });

    await test.step("a replacement container has them before its startup script", async () => {
      await task.sh("rm ~/.cache/greeting");
      await deskhand.docker("rm", "--force", sandbox.runtimeId ?? "");
      await task.until((now) => now.sandbox.state === "running" && now.sandbox.runtimeId !== sandbox.runtimeId);
      await expect.poll(() => task.sh(`cat ~/.cache/greeting; ${FETCHED}`)).toBe("Hello, world!\n0\n");
    });
  });
}

/** No public registry is in reach, so the image is made of the sandbox's own programs. */
const BUILD_IMAGE = `set -eu
programs="/bin/sh /bin/rm /bin/mkdir /bin/chown /bin/chmod /bin/stat /bin/ls /bin/sleep"
tar -C / -ch $({ echo $programs; ldd $programs | grep -o '\\s/[^ ]*'; } | xargs -n1 | sort -u | cut -c2-) | docker import - base
docker build -t app - <<'END'
FROM base
RUN mkdir -p /data /old/inner && : > /data/private && : > /gone && chmod 600 /data/private && chown -R 999:999 /data
RUN rm -r /gone /old && mkdir /old
END
mkdir -p data; docker run --rm -v "$PWD/data:/out" app sh -c ': > /out/rows; chown -R 999 /out; chmod 700 /out'
docker run --detach --stop-timeout 1 --name server app sleep 1000
`;

test("an environment holds nested Docker's images, and none of its containers @long", async ({ deskhand }) => {
  const project = await addPreparedProject(deskhand, {
    files: { ".gitignore": "data\n" },
    setup: BUILD_IMAGE,
  });
  const task = await deskhand.startTask("Hello", { project });
  await task.settled();
  expect(await task.sh("docker ps --all --quiet")).toBe("");
  const look = "stat -c %u:%a /data/private /out/rows; ls /old; ls /gone 2>&-; true";
  expect(await task.sh(`docker run --rm -v "$PWD/data:/out" app sh -c '${look}'`)).toBe("999:600\n999:644\n");
});

test("a startup script that ends in a server stands in for a setup script @long", async ({ deskhand }) => {
  const scripts = { dev: "python3 -m http.server 8123" };
  const project = await addPreparedProject(deskhand, {
    files: { "package.json": JSON.stringify({ scripts, dependencies: { ms: "2" } }) },
    startup:
      "(ls node_modules; find /tmp/node-compile-cache/ -type f | grep -q . && echo compiled) > ~/.cache/found; npm install && npm run dev",
  });
  const task = await deskhand.startTask("Hello", { project });
  await task.settled();
  await expect
    .poll(() => task.sh("cat ~/.cache/found; curl -s localhost:8123/package.json; true"))
    .toMatch(/^ms\ncompiled\n\{/);
});
