import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { expect, test } from "vitest";
import { listenersIn } from "./sockets.ts";

test("the kernel's table shows what listens on loopback, and not what listens on another address alone", async () => {
  const servers = ["127.0.0.1", "127.0.0.11"].map((host) => createServer().listen(0, host));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const found = listenersIn(await readFile("/proc/net/tcp", "utf8")).map(({ port }) => port);
  expect(servers.map((server) => found.includes((server.address() as AddressInfo).port))).toEqual([true, false]);
  for (const server of servers) server.close();
});

test("IPv6 loopback counts, and a connection does not", () => {
  const row = (local: string, state: string, inode: number) =>
    `   0: ${local} ${"0".repeat(32)}:0000 ${state} 00000000:00000000 00:00000000 00000000  1000   0 ${inode} 1`;
  const loopback = "00000000000000000000000001000000";
  const table = [row(`${loopback}:1435`, "0A", 71), row(`${loopback}:0BB8`, "01", 72), ""].join("\n");
  expect(listenersIn(table)).toEqual([{ port: 5173, inode: "71" }]);
});
