import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";

const options: BuildOptions = {
  absWorkingDir: import.meta.dirname,
  outdir: "dist",
  outExtension: { ".js": ".mjs" },
  bundle: true,
  write: false,
  format: "esm",
  platform: "node",
  target: "node24",
  // Its main file requires its parts in a way that no bundler can follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  // Names stay, so that a stack trace in a sandbox's log can be read.
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 200,
  // Inlined CommonJS packages still require Node's own modules.
  banner: {
    js: 'import { createRequire as __require_from } from "node:module"; const require = __require_from(import.meta.url);',
  },
  logLevel: "warning",
};

const results = await Promise.all([
  build({ ...options, entryPoints: { keeper: "src/keeper/main.ts", docker: "src/worker/docker/main.ts" } }),
  // In chunks, so that the display starts before the rest is parsed, and the browser's driver only when it is used.
  build({
    ...options,
    entryPoints: { worker: "src/worker/main.ts" },
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
  }),
]);

// A server may be copying this folder into an image, so what has not changed is left alone.
const chunks = join(import.meta.dirname, "dist/chunks");
const files = results.flatMap(({ outputFiles = [] }) => outputFiles);
await mkdir(chunks, { recursive: true });
for (const { path, contents } of files) {
  const old = await readFile(path).catch(() => undefined);
  if (!old?.equals(contents)) await writeFile(path, contents);
}
for (const name of await readdir(chunks)) {
  if (!files.some(({ path }) => path === join(chunks, name))) await rm(join(chunks, name));
}
