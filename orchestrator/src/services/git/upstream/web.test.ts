import { expect, test } from "vitest";
import { createWeb } from "./web.ts";

const proxy = { http: undefined, https: undefined, none: undefined };

/** Each look-up takes the next answer. */
function webResolving(answers: string[][], privateHosts: string[] = []) {
  const resolve = async () => (answers.shift() ?? []).map((address) => ({ address, family: 4 }));
  return createWeb({ privateHosts, proxy }, resolve, new AbortController().signal);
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
