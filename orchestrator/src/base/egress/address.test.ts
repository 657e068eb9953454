import fc from "fast-check";
import { expect, test } from "vitest";
import { authorityOf, isPublic, readAuthority } from "./address.ts";
import { proxyFor } from "./proxy.ts";

test.each([
  ["0x7f.1:80", "127.0.0.1"],
  ["2130706433:80", "127.0.0.1"],
  ["0177.0.0.1:80", "127.0.0.1"],
  ["[::ffff:7f00:1]:80", "127.0.0.1"],
  ["[0:0:0:0:0:0:0:1]:80", "::1"],
  ["ＥＸＡＭＰＬＥ.com.:80", "example.com"],
])("%s is %s", (text, host) => {
  expect(readAuthority(text)).toEqual({ host, port: 80 });
});

test.each(["", "a@b:80", "a/b:80", "a:0", "a:65536", "a:80:80", "a b", "a..b", "[::1", "[fe80::1%eth0]:80", "a`b"])(
  "%j is no authority",
  (text) => expect(readAuthority(text)).toBeUndefined(),
);

test("special addresses are not public", () => {
  const special = `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.168.0.1 192.0.0.1 198.18.0.1
    224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:10.0.0.1 fe80::1 fe80::1%eth0 fec0::1 fd00::1 ff02::1
    64:ff9b::a00:1 2002:a00:1:: 2001::1 example.com`;
  expect(special.split(/\s+/).filter(isPublic)).toEqual([]);
  expect(["93.184.216.34", "2606:2800::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"].every(isPublic)).toBe(true);
});

test("whatever is read as an authority reads the same once written out", () => {
  const piece = fc.constantFrom(..."a 0 1 0x f . : :: [ ] % @ é 80 - _".split(" "));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 10 }), (pieces) => {
      const host = readAuthority(pieces.join(""))?.host;
      if (host) expect(readAuthority(authorityOf({ host, port: 443 }))).toEqual({ host, port: 443 });
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test.each([
  ["", "a.example", true],
  ["", "127.0.0.1", false],
  ["*", "a.example", false],
  ["other, .example", "a.example", false],
  ["ample", "a.example", true],
  ["a.example:8080", "a.example", true],
  ["10.0.0.0/8,fd00::/8", "10.1.2.3", false],
  ["10.0.0.0/8,fd00::/8", "11.1.2.3", true],
])("with NO_PROXY=%s, %s uses the proxy: %s", (none, host, proxied) => {
  const proxy = proxyFor({ http: undefined, https: "proxy.example:3128", none }, { host, port: 443 }, true);
  expect(proxy?.href).toBe(proxied ? "http://proxy.example:3128/" : undefined);
});
