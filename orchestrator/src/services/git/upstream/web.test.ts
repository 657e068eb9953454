import { expect, test } from "vitest";
import type { Network } from "../../../base/egress/network.ts";
import { createWeb } from "./web.ts";

const proxy = { http: undefined, https: undefined, none: undefined };

/** Each look-up takes the next answer. */
function webResolving(answers: string[][], privateHosts: string[] = []) {
  const dialled: string[][] = [];
  const network: Network = {
    resolve: async () => answers.shift() ?? [],
    async dial(addresses) {
      dialled.push(addresses);
      throw new Error("nothing is dialled here");
    },
  };
  return { ...createWeb({ privateHosts, proxy }, network, new AbortController().signal), dialled };
}

// `vet` only resolves, so nothing here is contacted.
test.each(["http://10.0.0.1/", "http://0x7f.1/", "http://[::ffff:192.168.0.1]/", "http://[fe80::1]/"])(
  "%s is private",
  async (url) => {
    await expect(webResolving([]).vet(new URL(url))).rejects.toThrow("private address");
  },
);

test("a name is refused if any of its addresses is private, and pinned otherwise", async () => {
  const url = new URL("https://git.example/a");
  await expect(webResolving([["93.184.216.34", "10.0.0.1"]]).vet(url)).rejects.toThrow("private address");
  expect(await webResolving([["93.184.216.34"]]).vet(url)).toEqual(["93.184.216.34"]);
  await expect(webResolving([]).vet(url)).rejects.toThrow("not known");
});

test("a listed host is allowed on its port only", async () => {
  const web = webResolving([], ["10.0.0.1:443"]);
  expect(await web.vet(new URL("https://10.0.0.1/a"))).toEqual([]);
  await expect(web.vet(new URL("https://10.0.0.1:8443/a"))).rejects.toThrow("private address");
});

test("only the address that was checked is dialled, whatever the name resolves to next", async () => {
  const web = webResolving([["93.184.216.34"], ["10.0.0.1"]]);
  const ask = () => web.send(new URL("https://git.invalid/a"), { method: "GET" });
  await expect(ask()).rejects.toThrow("nothing is dialled here");
  await expect(ask()).rejects.toThrow("private address");
  expect(web.dialled).toEqual([["93.184.216.34"]]);
});
