import { expect, test } from "vitest";
import { toRunnable } from "./script.ts";

test.each([
  ["no #! line and no last newline", "echo a", "echo a\n", ["/bin/bash"]],
  ["a BOM and CRLF", "\uFEFF#!/bin/sh -e\r\necho a\r\n", "#!/bin/sh -e\necho a\n", ["/bin/sh", "-e"]],
  ["CR alone", "echo a\recho b", "echo a\necho b\n", ["/bin/bash"]],
  [
    "another language",
    "#! /usr/bin/env python3 -u\n",
    "#! /usr/bin/env python3 -u\n",
    ["/usr/bin/env", "python3", "-u"],
  ],
  ["a Mac's own bash", "#!/opt/homebrew/bin/bash\n", "#!/opt/homebrew/bin/bash\n", ["/usr/bin/env", "bash"]],
])("a script with %s runs", (_, script, text, interpreter) => {
  expect(toRunnable(script, (path) => !path.startsWith("/opt"))).toEqual({ text, interpreter });
});
