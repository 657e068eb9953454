import { Duplex } from "node:stream";
import { encodeFrame, type ScriptRun } from "@deskhand/protocol/link";
import { eq } from "drizzle-orm";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { UserError } from "../../base/errors.ts";
import { createTransact } from "../../base/events/transact.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { createWorld, serveGateway } from "../web/testing/world.ts";
import { commandFor } from "./command.ts";
import { readSkillFolder } from "./folder.ts";
import { createSkillService } from "./outward.ts";
import { introduceSkills } from "./queries.ts";
import { MAX_OUTPUT_BYTES, runScript } from "./run.ts";
import { createSkills } from "./skills.ts";
import { skillSecrets } from "./tables.ts";

const SECRET = "tok-0123456789abcdef";
const world = await createWorld();
const skills = createSkills({ ...world, transact: createTransact(world.db, world.bus) });

const folder = (files: Record<string, string>) =>
  Object.entries(files).map(([path, text]) => ({ path, base64: Buffer.from(text).toString("base64") }));
const manifest = (name: string) => `---\nname: ${name}\ndescription: Does ${name}.\n---\nGo.`;

/** A keeper that answers with these chunks, and then stays silent. */
function keeper(...chunks: Buffer[]): Duplex {
  return new Duplex({
    read() {
      if (chunks.length > 0) this.push(chunks.shift());
    },
    write: (_chunk, _encoding, done) => done(),
  });
}
const run: ScriptRun = { skill: "a", files: [], command: [], input: "", secrets: { TOKEN: SECRET } };
const exit = encodeFrame("exit", '{"code":0}');
const printed = async (stream: Duplex, seconds = 60) => {
  const { stdout, ...rest } = await runScript(stream, run, seconds);
  return { ...rest, stdout: Buffer.from(stdout, "base64").toString() };
};

test("reads SKILL.md as editors save it", () => {
  const text =
    "\uFEFF---\r\nname: 2024\r\ndescription: >\r\n  Two\r\n  lines\r\nmetadata: {a: b}\r\n---\r\nGo.\r\n---\r\nOn.";
  expect(readSkillFolder(folder({ "SKILL.md": text }))).toMatchObject({
    name: "2024",
    description: "Two lines",
    instructions: "Go.\n---\nOn.",
  });
});

test.each([
  [{ "docs/SKILL.md": manifest("a") }, "no SKILL.md at its top"],
  [{ "SKILL.md": `Hello\n${manifest("a")}` }, "must begin with"],
  [{ "SKILL.md": "---\n---\n" }, "needs a name and a description"],
  [{ "SKILL.md": "---\nname: a\n---\n" }, "needs a description"],
  [{ "SKILL.md": "---\nname: a\ndescription: Use when: asked\n---\n" }, /line 3.*needs quotes/],
  [{ "SKILL.md": manifest("PDF") }, "only a to z"],
  [{ "SKILL.md": manifest("a--b") }, "single hyphens"],
  [{ "SKILL.md": manifest("a"), "../up": "" }, "not a path inside"],
  [{ "SKILL.md": manifest("a"), "/etc/passwd": "" }, "not a path inside"],
  [{ "SKILL.md": manifest("a"), a: "", "a/b": "" }, "named twice"],
])("refuses the folder %j", (files, message) => {
  expect(() => readSkillFolder(folder(files))).toThrow(message);
});

test("a template's braces in the front matter put no warning on the server's output", () => {
  const warn = vi.spyOn(process, "emitWarning");
  onTestFinished(() => warn.mockRestore());
  const text = "---\nname: a\ndescription: Does it\nauthor: {{me}}\n---\n";
  expect(readSkillFolder(folder({ "SKILL.md": text })).name).toBe("a");
  expect(warn).not.toHaveBeenCalled();
});

test("any front matter is read, or refused with a reason", () => {
  const piece = fc.oneof(
    fc.constantFrom("name: a\n", "description: ", "&x ", "*x", "\n", "---\n", "[", "- "),
    fc.string(),
  );
  const isAnswered = (pieces: string[]) => {
    try {
      return readSkillFolder(folder({ "SKILL.md": `---\n${pieces.join("")}\n---\n` })).name !== "";
    } catch (error) {
      return error instanceof UserError;
    }
  };
  fc.assert(fc.property(fc.array(piece), isAnswered), { seed: 7, numRuns: 300 });
});

test("only what is under scripts/ can be run", () => {
  const given = {
    "SKILL.md": manifest("a"),
    "scripts/a.py": "",
    "scripts/b": "#!/bin/sh",
    "scripts/c.txt": "",
    "d.sh": "",
  };
  const copy = { ...readSkillFolder(folder(given)), secrets: [] };
  expect(commandFor(copy, "./scripts/a.py")).toEqual(["python3", "./scripts/a.py"]);
  expect(commandFor(copy, "scripts/b")).toEqual(["./scripts/b"]);
  expect(() => commandFor(copy, "scripts/c.txt")).toThrow("no #! line");
  for (const path of ["d.sh", "scripts/../d.sh", "/bin/sh"]) expect(() => commandFor(copy, path)).toThrow("no script");
});

test("a secret is masked however the output is divided, and a part of one is not let out by a stop", async () => {
  const letters = [...`a ${SECRET} z`].map((letter) => encodeFrame("stdout", letter));
  expect(await printed(keeper(...letters, exit))).toEqual({ code: 0, stdout: "a [secret TOKEN] z", stderr: "" });

  const start = encodeFrame("stdout", `a\n${SECRET.slice(0, -1)}`);
  expect(await printed(keeper(start), 0.05)).toMatchObject({ code: 124, stdout: "a\n" });
  const flood = Array(MAX_OUTPUT_BYTES / 2 ** 20).fill(encodeFrame("stderr", Buffer.alloc(2 ** 20, " ")));
  const { stdout, stderr } = await printed(keeper(start, ...flood, exit));
  expect([stdout, stderr.trim()]).toEqual(["a\n", "The script was stopped: it wrote more than 8 MB."]);
});

test("whatever a sandbox sends for a script's output, the run ends with a result or a reason", async () => {
  const frame = fc.tuple(fc.constantFrom("stdout", "stderr", "exit", "stdin"), fc.string());
  const chunk = fc.oneof(
    frame.map(([kind, text]) => encodeFrame(kind, text)),
    fc.uint8Array({ minLength: 1 }).map((bytes) => Buffer.from(bytes)),
  );
  const ends = (chunks: Buffer[]) =>
    printed(keeper(...chunks), 0.005).then(
      ({ code }) => Number.isInteger(code),
      (error) => error instanceof UserError,
    );
  await fc.assert(fc.asyncProperty(fc.array(chunk), ends), { seed: 7, numRuns: 100 });
});

test("a replaced skill keeps its secrets and projects, and only those projects get it", async () => {
  const [ours, theirs] = [await world.addTask({}), await world.addTask({})];
  await skills.add({ files: folder({ "SKILL.md": manifest("pdf"), old: "" }), projects: [ours.projectId] });
  await skills.setSecret("pdf", "TOKEN", SECRET);
  await expect(skills.setSecret("pdf", "LD_PRELOAD", SECRET)).rejects.toThrow("another name");
  await expect(skills.offer("pdf", ["nowhere"])).rejects.toThrow('no project "nowhere"');
  expect(await skills.add({ files: folder({ "SKILL.md": manifest("pdf") }) })).toMatchObject({
    projects: [ours.projectId],
    secrets: ["TOKEN"],
    files: [{ path: "SKILL.md" }],
  });
  expect(JSON.stringify(await world.db.select().from(skillSecrets))).not.toContain(SECRET);
  expect(await introduceSkills(world.db, ours.projectId)).toMatch(/use_skill.*\n- pdf: Does pdf\.$/);
  expect(await introduceSkills(world.db, theirs.projectId)).toBe("");

  const service = createSkillService({ ...world, linkOf: () => undefined });
  await world.db.insert(sandboxes).values([ours, theirs].map(({ taskId, epoch }) => ({ taskId, epoch })));
  const ask = async (caller: typeof ours, path: string, headers = {}) => {
    const { url } = await serveGateway(service, caller);
    const body = JSON.stringify({ skill: "pdf", script: "scripts/a.sh" });
    return (await fetch(url + path, { method: "POST", body, headers })).text();
  };
  expect(JSON.parse(await ask(ours, "/copy"))).toEqual({ name: "pdf", files: [expect.anything()], secrets: ["TOKEN"] });
  expect(await ask(ours, "/copy", { origin: "http://localhost:3000" })).toContain("Pages may not");
  for (const path of ["/copy", "/run"]) expect(await ask(theirs, path)).toContain('There is no skill "pdf"');
  await world.db.update(tasks).set({ reviewOf: theirs.taskId }).where(eq(tasks.id, ours.taskId));
  expect(await ask(ours, "/run")).toContain("A reviewer cannot run a script");

  await skills.remove("pdf");
  expect(await world.db.select().from(skillSecrets)).toEqual([]);
});
