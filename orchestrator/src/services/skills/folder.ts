import { decodeText, MAX_SKILL_BYTES, type NewSkill } from "@deskhand/protocol";
import * as z from "zod";
import { storable } from "../../base/db/text.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import { parseYaml } from "../../base/yaml.ts";

export interface SkillFolder {
  name: string;
  description: string;
  instructions: string;
  files: { path: string; size: number; executable: boolean; base64: string }[];
}

const MAX_MANIFEST_BYTES = 256 * 1024;

/** Other fields (license, compatibility, metadata, allowed-tools) reach the agent with the file, and are not acted on. */
const FrontMatter = z.object(
  {
    name: z
      .string("it needs a name")
      .max(64, "the name has more than 64 characters")
      .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, "the name takes only a to z, digits, and single hyphens between them"),
    description: z
      .string("it needs a description")
      .trim()
      .min(1, "it needs a description")
      .max(1024, "the description has more than 1024 characters"),
  },
  "it needs a name and a description",
);

const refusal = (message: string) => new UserError("bad_skill", message);

/** Checks a folder against the Agent Skills format. */
export function readSkillFolder(given: NewSkill["files"]): SkillFolder {
  checkPaths(given.map(({ path }) => path));
  const files = given.map(({ path, base64 }) => {
    const bytes = Buffer.from(base64, "base64");
    // A browser does not pass on a file's mode, so the content decides.
    const executable = ["#!", "\x7FELF"].some((mark) => bytes.toString("latin1", 0, mark.length) === mark);
    return { path, size: bytes.length, executable, base64 };
  });
  if (files.reduce((sum, { size }) => sum + size, 0) > MAX_SKILL_BYTES) {
    throw refusal(`A skill holds at most ${MAX_SKILL_BYTES / 2 ** 20} MB.`);
  }
  const manifest = files.find(({ path }) => path === "SKILL.md");
  if (!manifest) throw refusal("The folder has no SKILL.md at its top. Choose the folder of one skill.");
  if (manifest.size > MAX_MANIFEST_BYTES) throw refusal("SKILL.md is over 256 KB. Move detail into other files.");
  return { ...readManifest(decodeText(Buffer.from(manifest.base64, "base64"))), files };
}

function readManifest(text: string): Omit<SkillFolder, "files"> {
  const [whole, yaml = ""] = /^---[ \t]*\n(.*?)^---[ \t]*$/msy.exec(text) ?? [];
  if (!whole) throw refusal("SKILL.md must begin with a name and a description in YAML, between two lines of ---.");
  const { data, error } = FrontMatter.safeParse(readYaml(yaml));
  if (error) throw refusal(`SKILL.md's front matter is not valid: ${error.issues[0]?.message}.`);
  return {
    name: data.name,
    description: storable(data.description),
    instructions: storable(text.slice(whole.length).trim()),
  };
}

function readYaml(yaml: string): unknown {
  try {
    // The empty line stands for the opening one, so that errors count lines as the file does. Every value is text.
    const { documents } = parseYaml(
      `\n${yaml}`,
      ({ line, message }) => new Error(`${message.replace(/\.$/, "")} at line ${line}`),
    );
    return documents[0]?.toJS() ?? null;
  } catch (error) {
    const cause = messageOf(error).slice(0, 300);
    throw refusal(`SKILL.md's front matter is not YAML: ${cause}. A value with ": " in it needs quotes.`);
  }
}

function checkPaths(paths: string[]): void {
  const seen = new Set<string>();
  const isUnfit = (name: string) => /^\.{0,2}$|[\p{Cc}\p{Surrogate}]/u.test(name) || Buffer.byteLength(name) > 255;
  for (const path of paths) {
    if (path.split("/").some(isUnfit)) throw refusal(`${JSON.stringify(path)} is not a path inside a folder.`);
    if (seen.has(path) || paths.some((other) => other.startsWith(`${path}/`))) {
      throw refusal(`${JSON.stringify(path)} is named twice.`);
    }
    seen.add(path);
  }
}
