/** The tools that a sandbox can install, as people write their names. */
export const toolLabels = {
  node: "Node.js",
  npm: "npm",
  pnpm: "pnpm",
  yarn: "Yarn",
  python: "Python",
  uv: "uv",
  poetry: "Poetry",
  go: "Go",
  rust: "Rust",
  java: "Java",
  maven: "Maven",
  gradle: "Gradle",
} as const;
export type Tool = keyof typeof toolLabels;

export const isTool = (name: string): name is Tool => Object.hasOwn(toolLabels, name);

/** What one file says about one tool. */
export interface Mention {
  /** A `Tool`, or another name from `.tool-versions`. */
  tool: string;
  /** As the file has it. Empty if the file needs the tool and names no version. */
  version: string;
  /** The versions that will do, in npm's notation. Null if `version` cannot be had as a release, as `nightly`. */
  range: string | null;
}

export interface Wanted extends Mention {
  /** The path of the file that names it. */
  file: string;
}

/** Such as `Node.js 20`. */
export function describeTool({ tool, version }: Pick<Mention, "tool" | "version">): string {
  return `${isTool(tool) ? toolLabels[tool] : tool} ${version}`.trim();
}
