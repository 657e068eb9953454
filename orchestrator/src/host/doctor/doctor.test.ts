import { expect, test } from "vitest";
import { readSettings } from "../../base/settings/settings.ts";
import { isRecentGit } from "../programs/git-version.ts";
import { runDoctor } from "./doctor.ts";
import { checkPreviews } from "./previews.ts";
import { reportOf } from "./report.ts";

test("git's version is compared by its numbers", () => {
  expect(["2.9.5", "2.34.1", "2.38.0", "2.100.1", "3.0.0"].map(isRecentGit)).toEqual([false, false, true, true, true]);
});

test("a preview domain needs a wildcard record, and a shared server needs a domain", async () => {
  const shared = { url: "https://deskhand.example.com", bind: "0.0.0.0" };
  const own = { ...shared, previewDomain: "example.net" };
  expect(await checkPreviews(own, async () => ({ address: "192.0.2.1" }))).toMatchObject({ ok: true, remedy: null });
  expect(await checkPreviews(own, () => Promise.reject(new Error()))).toMatchObject({
    ok: false,
    remedy: expect.stringContaining("wildcard"),
  });
  expect((await checkPreviews({ ...shared, previewDomain: "localhost" })).remedy).toContain("DESKHAND_PREVIEW_DOMAIN");
});

test("a report names the settings that are set, and holds none of their secrets", async () => {
  const env = {
    DESKHAND_PORT: "0",
    DESKHAND_TOKEN: "MARKER",
    DATABASE_URL: "postgres://me:MARKER@127.0.0.1:1/work",
    DOCKER_HOST: "tcp://me:MARKER@127.0.0.1:1",
    HTTPS_PROXY: "http://me:MARKER@127.0.0.1:1",
  };
  const report = reportOf(await runDoctor(readSettings(env)), env);
  for (const name of [...Object.keys(env), "FAIL  database", "FAIL  engine"]) expect(report).toContain(name);
  expect(report).not.toContain("MARKER");
});
