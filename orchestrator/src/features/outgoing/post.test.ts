import { afterEach, expect, test } from "vitest";
import { type Network, systemNetwork } from "../../base/egress/network.ts";
import { readSettings } from "../../base/settings/settings.ts";
import { type Loopback, serveLoopback } from "../../services/web/testing/loopback.ts";
import { createPoster } from "./post.ts";

let receiver: Loopback | undefined;
afterEach(() => receiver?.close());

/** Names resolve as the test says, and whatever is dialled is the test's own server. */
async function setUp(privateHosts = "") {
  receiver = await serveLoopback((request, response) =>
    response.writeHead(request.url === "/moved" ? 307 : 204, { location: "/hook" }).end(),
  );
  const { port, seen } = receiver;
  const names: Record<string, string[]> = {};
  const dialled: string[][] = [];
  const network: Network = {
    resolve: async (host) => names[host] ?? Promise.reject(Object.assign(new Error(), { code: "ENOTFOUND" })),
    dial(addresses, _port, signal) {
      dialled.push(addresses);
      return systemNetwork.dial(["127.0.0.1"], port, signal);
    },
  };
  const poster = createPoster(readSettings({ DESKHAND_PRIVATE_HOSTS: privateHosts }), network);
  return { names, dialled, seen, check: poster.check, post: (url: string) => poster.post(url, {}, "{}") };
}

test.each([
  ["http://127.0.0.1:4780/api", "127.0.0.1:4780 is a private address"],
  ["http://0x7f.1/", "127.0.0.1:80 is a private address"],
  ["http://[::ffff:10.0.0.5]/", "10.0.0.5:80 is a private address"],
  ["http://169.254.169.254/", "DESKHAND_PRIVATE_HOSTS"],
  ["https://inside.test/", "inside.test:443 is a private address"],
  ["http://outside.test:25/", "Port 25"],
  ["https://me:secret@outside.test/", "user name or password"],
  ["ftp://outside.test/", "starts with https://"],
  ["outside.test/hook", "starts with https://"],
])("%s is refused with its cause, and never dialled", async (url, cause) => {
  const { names, dialled, check, post } = await setUp("inside.test:8443");
  Object.assign(names, { "inside.test": ["10.0.0.5"], "outside.test": ["93.184.216.34"] });
  await expect(check(url)).rejects.toThrow(cause);
  expect(await post(url)).toEqual({ status: null, problem: expect.stringContaining(cause) });
  expect(dialled).toEqual([]);
});

test("a name is checked at each request, and only its public addresses are dialled", async () => {
  const { names, dialled, seen, check, post } = await setUp();
  const url = "http://hooks.test/hook";
  await check(url);
  expect((await post(url)).problem).toBe("The receiver was not reached: its name was not found.");
  names["hooks.test"] = ["10.0.0.5", "93.184.216.34"];
  expect(await post(url)).toEqual({ status: 204, problem: null });
  names["hooks.test"] = ["10.0.0.5"];
  expect((await post(url)).problem).toContain("private address");
  expect(dialled).toEqual([["93.184.216.34"]]);
  expect(seen).toHaveLength(1);
});

test("a listed private host is reached, and its redirect is not followed", async () => {
  const { names, seen, post } = await setUp("inside.test:8080");
  names["inside.test"] = ["10.0.0.5"];
  expect(await post("http://inside.test:8080/moved")).toEqual({
    status: 307,
    problem: "The receiver answered 307, a redirect, which is not followed.",
  });
  expect(seen.map(({ url }) => url)).toEqual(["/moved"]);
});
