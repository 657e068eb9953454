import type { Runtime } from "../../../host/runtime/runtime.ts";
import { remembered } from "./asking.ts";
import { PRINT_DEFAULTS } from "./pip.ts";

/** Each prints its addresses on one line. */
const QUESTIONS = {
  pip: ["python3", "-c", PRINT_DEFAULTS],
  apt: ["sh", "-c", "apt-get indextargets --no-release-info --format='$(REPO_URI)' | sort -u | xargs"],
};

/** Where a sandbox's own tool goes when the server names no registry. No agent has touched the container that is asked. */
export function askImageDefaults(tool: keyof typeof QUESTIONS, cache: string, ask: Runtime["ask"]): Promise<string[]> {
  return remembered(
    cache,
    `the image's ${tool}`,
    async () => (await ask?.(QUESTIONS[tool]))?.match(/https?:\S+/g) ?? [],
  );
}
