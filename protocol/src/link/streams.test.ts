import { expect, test } from "vitest";
import { handlerFor, type StreamRequest, streamPath, streams } from "./streams.ts";

const RELEASED: [string, StreamRequest][] = [
  ["/journal?id=a+b&after=7", ["journal", { id: "a b", after: 7 }]],
  ["/outward", ["outward"]],
  ["/outward/12", ["connection", { id: 12 }]],
  ["/screen", ["screen"]],
  ["/script", ["script"]],
  ["/screenshot", ["screenshot"]],
  ["/exec", ["exec"]],
  ["/control", ["control"]],
  ["/files/read?path=%2Fa%26%C3%A9%3F1&start=0&length=5", ["readFile", { path: "/a&é?1", start: 0, length: 5 }]],
  ["/files/bundle?path=", ["bundleFolder", { path: "" }]],
  ["/files/watch", ["watchFiles"]],
];

const handlers = Object.fromEntries(
  Object.keys(streams).map((name) => [name, (_: null, input: unknown) => [name, input]]),
);
const serve = (path: string) => handlerFor<null>(handlers, new URL(path, "http://desk"))?.(null);

test.each(RELEASED)("%s is written and read as release 0.1.0 does", (path, request) => {
  expect(streamPath(...request)).toBe(path);
  expect(serve(path)).toEqual([request[0], request[1] ?? {}]);
});

test("a terminal's person goes in the query, which release 0.1.0 neither writes nor reads", () => {
  expect(streamPath("terminal", { person: "ada" })).toBe("/terminal?person=ada");
  expect(serve("/terminal?person=ada")).toEqual(["terminal", { person: "ada" }]);
  expect(serve("/terminal")).toEqual(["terminal", { person: "" }]);
});

test("a call, or a stream of a later release, has no handler", () => {
  for (const path of ["/calls/save", "/screen/2", "/something-new"]) expect(serve(path)).toBeUndefined();
});
