import fc from "fast-check";
import { expect, test } from "vitest";
import { substitute } from "./substitute.ts";

const placeholder = "deskhand_placeholder_abc";
const runs = { seed: 7, numRuns: 300 };

test("any value arrives whole in a header, in Basic credentials and in the query, and never in the path", () => {
  fc.assert(
    fc.property(fc.string({ minLength: 8 }), fc.string(), (value, user) => {
      const headers = { "x-key": `a ${placeholder}`, authorization: `basic ${btoa(`${user}:${placeholder}`)}` };
      const sent = substitute({ target: `/${placeholder}?k=${placeholder}&b=1`, headers }, [{ placeholder, value }]);
      const url = new URL(sent.target, "https://a.example");
      expect([url.pathname, ...url.searchParams]).toEqual([`/${placeholder}`, ["k", value], ["b", "1"]]);
      expect(sent.headers).toEqual({ "x-key": `a ${value}`, authorization: `basic ${btoa(`${user}:${value}`)}` });
    }),
    runs,
  );
});

test("a request with no placeholder is left as it is, however malformed", () => {
  const text = fc.string({ unit: fc.constantFrom(..."?%=&: é\n", "Basic ", "QQ", "deskhand_placeholder_") });
  fc.assert(
    fc.property(text, text, (target, authorization) => {
      const head = { target, headers: { authorization, "set-cookie": [authorization] } };
      expect(substitute(head, [{ placeholder, value: "the-real-value" }])).toEqual({ ...head, used: [] });
    }),
    runs,
  );
});
