import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { run, toolEnvironment } from "../../../orchestrator/src/host/programs/command.ts";
import { ensurePackage } from "../conda.ts";
import { type Daemon, startDaemon } from "./daemon.ts";

export const LITELLM_KEY = "sk-a-test-key";

/** conda-forge's package is the library alone. The proxy also needs these, and one that conda-forge lacks. */
const PROXY_NEEDS = [
  ...["python=3.12", "pip", "fastapi", "uvicorn", "uvloop", "websockets", "python-multipart", "email-validator"],
  ...["apscheduler", "backoff", "boto3", "cryptography", "orjson", "pyjwt", "pynacl", "pyyaml", "rich"],
];

/** Otherwise it fetches each of these lists. */
const OWN_COPIES = ["MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "BLOG_POSTS", "POLICY_TEMPLATES"];

function finish(programs: string): Promise<string> {
  const pip = Object.entries(process.env).filter(([name]) => name.startsWith("PIP_"));
  const env = { ...toolEnvironment(), ...Object.fromEntries(pip) };
  return run([join(programs, "python"), "-m", "pip", "install", "fastapi-sso==0.16.0"], { env });
}

/** A real LiteLLM proxy. Each model is a name, and the `litellm_params` of what stands behind it. */
export async function startLiteLlm(models: Record<string, { model: string; api_base: string }>): Promise<Daemon> {
  const programs = await ensurePackage("litellm", "1.82.6", { more: PROXY_NEEDS, finish });
  const config = {
    model_list: Object.entries(models).map(([model_name, behind]) => ({
      model_name,
      litellm_params: { ...behind, api_key: "unused" },
    })),
    general_settings: { master_key: LITELLM_KEY },
  };
  return startDaemon(async ({ port, folder }) => {
    const file = join(folder, "config.yaml");
    await writeFile(file, JSON.stringify(config));
    return {
      command: [join(programs, "litellm"), "--config", file, "--host", "127.0.0.1", "--port", String(port)],
      env: {
        AIOHTTP_TRUST_ENV: "True",
        ...Object.fromEntries(OWN_COPIES.map((list) => [`LITELLM_LOCAL_${list}`, "True"])),
      },
      ready: "/health/liveliness",
    };
  });
}
