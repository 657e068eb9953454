import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import manifest from "../package.json" with { type: "json" };
import { faultsOf } from "./layers.ts";
import { root } from "./run.js";

// A test puts a part together with those above it, as `app` does, so the rule is for the product's source.
const isSource = (file: string): boolean => /\.tsx?$/.test(file) && !/\.test\.tsx?$|\/testing\//.test(file);

const files = manifest.workspaces.flatMap((workspace) =>
  readdirSync(join(root, workspace, "src"), { recursive: true }).map((file) => `${workspace}/src/${file}`),
);
const faults = faultsOf(new Map(files.filter(isSource).map((file) => [file, readFileSync(join(root, file), "utf8")])));
for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
