import { existsSync } from "node:fs";
import { copyFile, mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { readSettings } from "../../../orchestrator/src/base/settings/settings.ts";
import { run, toolEnvironment } from "../../../orchestrator/src/host/programs/command.ts";
import { withLock } from "../../../orchestrator/src/host/programs/lock.ts";
import { ensurePackage } from "../conda.ts";
import { startOllama } from "./ollama.ts";

/** It can call tools. */
export const ABLE_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct";
/** It cannot, and is ten times as fast. */
export const TINY_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";

/**
 * Both were trained for 8,192 tokens, and Ollama gives no model a larger window than its weights declare. That would
 * not hold an agent's request, so they are converted with this one.
 */
export const WIDENED = 16_384;

const FILES = [
  "model.safetensors",
  "config.json",
  "tokenizer.json",
  "tokenizer_config.json",
  "special_tokens_map.json",
];

/** The path of a model's weights as an 8-bit GGUF in the cache. The first call downloads them, and has Ollama convert them. */
export async function ensureWeights(model: string): Promise<string> {
  const path = join(readSettings(process.env).cache, "models", `${basename(model)}-q8_0-${WIDENED}.gguf`);
  await mkdir(dirname(path), { recursive: true });
  await withLock(path, async () => {
    if (existsSync(path)) return;
    const ollama = await startOllama();
    try {
      await ollama.create("import", [`FROM ${await download(model, ollama.folder)}`], "--quantize", "q8_0");
      const [, blob] = /^FROM (.+)$/m.exec(await ollama.cli("show", "import", "--modelfile")) ?? [];
      if (!blob) throw new Error(`Ollama did not say where it put ${model}`);
      await copyFile(blob, `${path}.part`);
      await rename(`${path}.part`, path);
    } finally {
      await ollama.dispose();
    }
  });
  return path;
}

async function download(model: string, home: string): Promise<string> {
  const hf = join(await ensurePackage("huggingface_hub", "1"), "hf");
  const hub = Object.entries(process.env).filter(([name]) => /^HF_(HUB_\w+|ENDPOINT)$/.test(name));
  const env = { ...toolEnvironment(), ...Object.fromEntries(hub), HF_HOME: join(home, "hub") };
  const folder = join(home, "weights");
  for (const file of FILES) await run([hf, "download", model, file, "--local-dir", folder], { env });
  const config = join(folder, "config.json");
  const declared = { ...JSON.parse(await readFile(config, "utf8")), max_position_embeddings: WIDENED };
  await writeFile(config, JSON.stringify(declared));
  return folder;
}
