import { parseChecklist } from "@deskhand/protocol";
import { encodeCheckpointFrame } from "@deskhand/protocol/link";
import fc from "fast-check";
import { expect, test } from "vitest";
import { addressOf, isOurHost, isOurOrigin } from "../../api/access/origins.ts";
import { receive } from "../../services/checkpoints/receive.ts";
import { numbered, readNewPath } from "../../services/files/paths.ts";
import { resolveSubmoduleUrl } from "../../services/git/serving/submodule-url.ts";
import { parseRepositoryUrl } from "../../services/git/upstream/url.ts";
import { askScriptedModel } from "../../services/models/scripted/model.ts";
import { readScript } from "../../services/models/scripted/script/steps.ts";
import { readAuthority } from "../egress/address.ts";
import { UserError } from "../errors.ts";
import { parseJson } from "../json.ts";
import { damaged, damagedJson, outcomeOf, runs } from "./testing/mutate.ts";

const addresses = { publicUrl: "https://desk.example", names: [] };
const parent = parseRepositoryUrl("https://git.example/acme/shop.git");

/** Sound samples, and a function that says whether the result is as promised. */
const parsers = {
  checklists: [
    ["- [x] one\n> 1. [~] two\n```md\n- [ ] no\n```\n* [ ] three"],
    (text) => {
      const { done, total, current } = parseChecklist(text);
      return done <= total && (current ?? "").length <= 600;
    },
  ],
  "scripted steps": [
    ['$ ls\n@write "a b" "x\\n"\n@edit a "b" "c"\n@tool t {"a":1}\n@stage planning\n@slow 1 hi\n@fail 500\n@ask Why?'],
    (text) => (readScript(text).steps ?? []).length <= text.length,
  ],
  "paths of stored files": [
    ["outputs/a b/report.tar.gz", "./a/../b"],
    (text) =>
      !numbered(readNewPath(text), 2)
        .split("/")
        .some((name) => ["", ".", ".."].includes(name) || name.includes("\0")),
  ],
  "hosts asked of the web gateway": [
    ["example.com:443", "[2001:db8::1]:80", "0x7f.1"],
    (text) => /^[\w.:-]{1,253}$/.test(readAuthority(text)?.host ?? "none"),
  ],
  "submodule addresses": [
    ["../lib.git", "git@git.example:acme/lib.git", "https://git.example/a/b", "ssh://git@[::1]:22/a"],
    (text) => !/^-|[\0\n]/.test(resolveSubmoduleUrl(parent, text).url),
  ],
  "Host, Origin and X-Forwarded-For": [
    ["desk.example.evil.test:80", "https://evil.test", "192.0.2.1, 2001:db8::1"],
    (text) => {
      const address = addressOf({ headers: { "x-forwarded-for": text }, socket: { remoteAddress: "::1" } }, 1);
      const isEvil = text.includes("evil.test");
      return (
        address.length < 100 && !(isEvil && (isOurHost(text, addresses) || isOurOrigin(text, "localhost", addresses)))
      );
    },
  ],
};

test.each(Object.entries(parsers))("damaged %s are read as promised, or refused", async (_name, [samples, holds]) => {
  await fc.assert(
    fc.asyncProperty(damaged(samples), async (bytes) => (await outcomeOf(() => holds(bytes.toString()))) !== false),
    runs(400),
  );
  // A pattern that backtracks would never get through these.
  for (const sample of samples) {
    for (const filling of [" ", "/", "`", "\\", "a/", "a.", ":"]) {
      const long = sample.slice(0, 8) + filling.repeat(100_000) + sample.slice(8);
      expect(await outcomeOf(() => holds(long))).not.toBe(false);
    }
  }
});

const said = '<person-message id="a">\n$ ls\n</person-message id="a">';
const schema = { properties: { command: {} } };
const modelRequests = {
  "/v1/chat/completions": {
    stream: true,
    messages: [
      { role: "user", content: [{ type: "text", text: said }] },
      { role: "tool", tool_call_id: "a", content: "ok" },
    ],
    tools: [{ function: { name: "bash", parameters: schema } }],
  },
  "/v1/messages": {
    system: "Be brief",
    messages: [{ role: "user", content: said }],
    tools: [{ name: "Bash", input_schema: schema }],
  },
  "/v1/responses": {
    stream: true,
    input: [{ role: "user", content: said }],
    tools: [{ type: "function", name: "shell", parameters: schema }],
  },
  "/v1beta/models/m:generateContent": {
    contents: [{ role: "user", parts: [{ text: said }] }],
    tools: [{ functionDeclarations: [{ name: "run_shell_command", parameters: schema }] }],
  },
};

test.each(Object.entries(modelRequests))(
  "the scripted model answers or refuses a damaged request to %s",
  async (path, sample) => {
    const statuses = new Set();
    await fc.assert(
      fc.asyncProperty(damagedJson([{ model: "scripted", ...sample }]), async (bytes) => {
        const { status, body } = askScriptedModel(path, bytes, new AbortController().signal);
        statuses.add(status);
        for await (const piece of body) expect(piece.length).toBeLessThan(100_000);
      }),
      runs(150),
    );
    expect([...statuses].sort()).toEqual([200, 400]);
  },
);

const file = { kind: "file", path: "a/b", mode: 420, content: { size: 1, chunks: ["a".repeat(64)] } };
const manifest = {
  version: 1,
  repositories: [],
  plan: { base: null, files: [file] },
  files: [file, { kind: "link", path: "c", target: "d" }],
  omitted: ["e"],
};

function upload(json) {
  async function* frames() {
    for (let at = 0; at < json.length; at += 2 ** 20)
      yield encodeCheckpointFrame({ kind: "manifest", data: json.subarray(at, at + 2 ** 20) });
  }
  return receive({}, frames(), () => {});
}

test("a damaged manifest is refused as malformed, or names only paths inside its folders", async () => {
  await fc.assert(
    fc.asyncProperty(damagedJson([manifest]), async (json) => {
      const outcome = await upload(json).catch((error) => error);
      if (!outcome.manifest) return void expect(outcome).toBeInstanceOf(UserError);
      for (const { path } of outcome.manifest.files) expect(`/${path}/`).not.toMatch(/\/\.{0,2}\/|\0/);
    }),
    runs(300),
  );
});

test("JSON that is small to send and vast to hold is refused before it is built", async () => {
  const withFiles = (count) =>
    Buffer.from(JSON.stringify({ ...manifest, files: "?" }).replace('"?"', `[${"{},".repeat(count)}{}]`));
  await expect(upload(withFiles(3_000_000))).rejects.toThrow("list of files is too long");
  // Few enough to be built, but a report of every fault would take a gigabyte.
  await expect(upload(withFiles(500_000))).rejects.toThrow("files.0.kind");
  expect(parseJson(Buffer.from("[".repeat(1_000_000) + "]".repeat(1_000_000)))).toBeUndefined();
  const table = JSON.stringify({ text: '"a",[{,'.repeat(500_000) });
  expect(parseJson(Buffer.from(table))).toHaveProperty("text");
});
