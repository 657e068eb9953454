import { mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { snapshot } from "./snapshot.ts";

test("files that change around the database's moment are taken again, with a new moment", async () => {
  const folder = mkdtempSync(join(tmpdir(), "deskhand-snapshot-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [from, to] = [join(folder, "from"), join(folder, "to")];
  mkdirSync(join(from, "pruned"), { recursive: true });
  for (const name of ["ref", "pruned/chunk", "unwanted"]) writeFileSync(join(from, name), "old");

  let moments = 0;
  const mark = async () => {
    if (++moments > 1) return moments;
    rmSync(join(from, "pruned"), { recursive: true });
    for (const name of ["object", "ref.new"]) writeFileSync(join(from, name), "new");
    renameSync(join(from, "ref.new"), join(from, "ref"));
    return moments;
  };
  expect(await snapshot({ from, to, wanted: (path) => path !== "unwanted", mark })).toBe(2);

  rmSync(from, { recursive: true });
  expect(readdirSync(to)).toEqual(["object", "ref"]);
  expect(readFileSync(join(to, "ref"), "utf8")).toBe("new");
});
