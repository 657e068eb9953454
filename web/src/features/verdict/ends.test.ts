import { expect, test } from "vitest";
import { endsOf } from "./ends.ts";

test("a message is read as one paragraph, without its marks and tables", () => {
  expect(endsOf("### Done\n\n`split` is **fixed**.\n\n| a | b |\n|---|---|\n")).toBe("Done. split is fixed.");
});

test("a long message keeps its end, in any language", () => {
  const gist = endsOf(`Fertig. ${"Der Warenkorb ist aufgeräumt. ".repeat(100)}\n\nBitte noch nicht mergen.`);
  expect(gist).toMatch(/^Fertig\. .* \[…\] .* Bitte noch nicht mergen\.$/);
  expect(gist.length).toBeLessThan(400);
});
