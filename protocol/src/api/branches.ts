import * as z from "zod";
import { SPECS_BRANCH } from "./startup.ts";

const MAX_PATTERN = 100;
const PLACEHOLDER = /\{(?:number|slug)\}/g;

/** Why a pattern would not give every task a branch of its own that git accepts, or nothing. */
function branchPatternFault(pattern: string): string | undefined {
  const unknown = /\{[^{}]*\}/.exec(pattern.replace(PLACEHOLDER, ""))?.[0];
  if (unknown) return `A branch pattern knows {number} and {slug}, but not ${unknown}`;
  const used: string[] = pattern.match(PLACEHOLDER) ?? [];
  if (!used.includes("{number}")) return "A branch pattern needs {number}, or two tasks could share a branch";
  if (new Set(used).size < used.length) return "A branch pattern has {number} and {slug} once each at most";

  // A slug can be any word, and git refuses a name that ends in this one.
  const name = pattern.replace("{number}", "000001").replace("{slug}", "lock");
  const odd = /[^\p{L}\p{M}\p{N}._/+#@-]/u.exec(name)?.[0];
  if (odd) return `A branch pattern cannot hold ${JSON.stringify(odd)}. Use letters, digits and . _ - / + # @`;
  if (/^[-+#]/.test(name)) return `A branch pattern cannot begin with "${name[0]}"`;
  const parts = name.split("/");
  if (parts.includes("")) return "Git refuses a branch with a slash at either end, or with two in a row";
  if (name.includes("..") || name.endsWith(".") || parts.some((part) => /^\.|\.lock$/.test(part))) {
    return 'Git refuses a branch with "..", a dot at its end, or a part that begins with a dot or could end in ".lock"';
  }
  const reserved = ["refs", "HEAD", SPECS_BRANCH].find((word) => word === parts[0]);
  return reserved && `A branch pattern cannot begin with ${reserved}/, which has another meaning`;
}

export const BranchPattern = z
  .string()
  .trim()
  .max(MAX_PATTERN, { error: `A branch pattern has at most ${MAX_PATTERN} characters`, abort: true })
  .superRefine((pattern, context) => {
    const message = branchPatternFault(pattern);
    if (message) context.addIssue({ code: "custom", message });
  });

export const BranchGlobs = z
  .array(
    z
      .string()
      .trim()
      .max(250, "A pattern of branches has at most 250 characters")
      .regex(/^[^\s~^:?[\\]+$/, "A pattern of branches is a branch's name, in which * stands for any text"),
  )
  .max(100, "A project has at most 100 patterns of branches");
