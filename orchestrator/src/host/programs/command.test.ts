import { expect, onTestFinished, test, vi } from "vitest";
import { toolEnvironment } from "./command.ts";

test("a proxy that is named only in capitals reaches apt, and one in small letters is left as it is", () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const given = { HTTP_PROXY: "http://big.corp", HTTPS_PROXY: "http://big.corp", NO_PROXY: ".corp" };
  const small = { http_proxy: undefined, https_proxy: "http://small.corp", no_proxy: undefined };
  for (const [name, value] of Object.entries({ ...given, ...small })) vi.stubEnv(name, value);
  expect(toolEnvironment()).toMatchObject({ ...given, ...small, http_proxy: "http://big.corp", no_proxy: ".corp" });
});
