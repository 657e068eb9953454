import { expect, test } from "vitest";
import { explain } from "./failures.ts";
import { parseRepositoryUrl } from "./url.ts";

const address = parseRepositoryUrl("https://git.example/protected-certificates.git");
const remote = { address, credential: { kind: "token", token: "s3cret" } } as const;
const rejected = (why: string) => `To ${address.url}\n!\ta:refs/heads/b\t[remote rejected] (${why})\nDone`;

test.each([
  [
    "fatal: unable to access 'x': Could not resolve host: git.example",
    "unreachable",
    "The host git.example is not known",
  ],
  [`fatal: unable to access '${address.url}': Connection refused`, "unreachable", "Could not reach"],
  ["fatal: unable to access 'x': server certificate verification failed.", "unreachable", "GIT_SSL_CAINFO"],
  ["fatal: unable to access 'x': The requested URL returned error: 403", "needs_credential", "refused the token"],
  ["error: Cannot find repository: a/b", "needs_credential", "has no repository at"],
  [`remote: error: Not allowed to push to protected branch b\n${rejected("declined")}`, "refused", "is protected"],
  [`remote: error: Bad s3cret\n${rejected("declined")}`, "refused", "refused the push: Bad … (declined)"],
  [`remote: error: cannot lock ref: is at 1 but expected 2\n${rejected("failed to update ref")}`, "moved", "has moved"],
  ["fatal: write error: No space left on device", "unreachable", "The disk is full"],
])("%j is %s", (output, kind, message) => {
  expect(explain(remote, output, "known_hosts")).toMatchObject({ kind, message: expect.stringContaining(message) });
});
