import { patchOf } from "./patch.ts";
import type { Action } from "./steps.ts";

// With its current models, Codex has the model write a program, which calls its shell and patch tools.

const PRAGMA = `// @exec: ${JSON.stringify({ yield_time_ms: 600_000 })}`;

export function programFor(action: Extract<Action, { kind: "shell" } | { path: string }>): string {
  if (action.kind !== "shell") return `await tools.apply_patch(${JSON.stringify(patchOf(action))});\ntext("Patched.");`;
  return `${PRAGMA}
let run = await tools.exec_command({ cmd: ${JSON.stringify(action.command)}, yield_time_ms: 30000 });
let output = run.output;
while (run.session_id !== undefined) {
  run = await tools.write_stdin({ session_id: run.session_id, yield_time_ms: 30000 });
  output += run.output;
}
text(\`Process exited with code \${run.exit_code}\\n\${output}\`);`;
}
