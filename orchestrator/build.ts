import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };

const { metafile } = await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: { cli: "src/app/cli/main.ts" },
  outdir: "dist",
  bundle: true,
  // The server is its own chunk, so that the other commands start without loading it.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  sourcemap: true,
  metafile: true,
  // The root lists the server's packages, because it is what gets installed.
  external: Object.keys(manifest.dependencies),
  logLevel: "warning",
});

// Chunks are named by their hash, and those of earlier builds would end up in the package.
for (const name of await readdir(join(import.meta.dirname, "dist"))) {
  if (!(`dist/${name}` in metafile.outputs)) await rm(join(import.meta.dirname, "dist", name));
}
