import { expect, test } from "vitest";
import { chooseApiVersion } from "./client.ts";

test("the API version is the newest that both sides speak", () => {
  expect(chooseApiVersion("1.41", "1.12")).toBe("v1.41");
  expect(chooseApiVersion("1.52", "1.44")).toBe("v1.47");
  expect(chooseApiVersion("1.60", "1.50")).toBe("v1.50");
  expect(() => chooseApiVersion("1.40", "1.12")).toThrow("Upgrade to Docker 20.10");
});
