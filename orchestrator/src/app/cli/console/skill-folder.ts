import { readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { isSkillLitter, MAX_SKILL_BYTES, MAX_SKILL_FILES, type NewSkill } from "@deskhand/protocol";
import { fileError } from "../../client/input.ts";

/** A skill's files, from its folder or its SKILL.md. A link could lead anywhere, so it is left out with a warning. */
export async function readSkillFiles(given: string, warn: (text: string) => void): Promise<NewSkill["files"]> {
  const root = basename(given) === "SKILL.md" ? dirname(given) : given;
  const files: NewSkill["files"] = [];
  let bytes = 0;

  async function walk(folder: string): Promise<void> {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
      const path = folder + entry.name;
      if (isSkillLitter(path)) continue;
      if (entry.isDirectory()) await walk(`${path}/`);
      else if (!entry.isFile()) warn(`${path} is not an ordinary file, and was left out.`);
      else {
        bytes += (await stat(join(root, path))).size;
        if (bytes > MAX_SKILL_BYTES || files.length >= MAX_SKILL_FILES) {
          throw new Error(`a skill holds at most ${MAX_SKILL_FILES} files and ${MAX_SKILL_BYTES / 2 ** 20} MB`);
        }
        files.push({ path, base64: await readFile(join(root, path), "base64") });
      }
    }
  }

  await walk("").catch((error) => {
    throw fileError("read", root, error);
  });
  return files;
}
