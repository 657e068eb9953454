import { expect, test } from "vitest";
import { createProgram } from "./program.ts";

test.each([
  ["task list shop", /too many arguments.*1\. Usage: deskhand task list \[options\]\. Add --help/],
  ["task new shop", /'text'\. Usage: deskhand task new \[options\] <project> <text>\./],
  ["task exec", /'id'\. Usage: deskhand task exec \[options\] <id> -- <command\.\.\.>/],
  ["project repo add shop url --zzz", /'--zzz'\. Usage: deskhand project repo add \[options\] <project> <git-url>/],
  ["task lsit", /Did you mean list\?\) Usage: deskhand task /],
])("%s is refused with the command's usage", async (line, message) => {
  const args = line.split(" ");
  const parsing = (await createProgram(args)).parseAsync(args, { from: "user" });
  await expect(parsing).rejects.toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
});
