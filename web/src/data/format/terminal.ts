// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what is being removed
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))/g;

/** Output without its colours, and with only the last state of each progress bar. */
export function plainOutput(text: string): string {
  const lines = text.replace(ESCAPES, "").split("\n");
  return lines
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n")
    .trimEnd();
}
