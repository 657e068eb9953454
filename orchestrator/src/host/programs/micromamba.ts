import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readAll } from "@deskhand/protocol/link";
import { writeWhole } from "../../base/durable.ts";
import { createClient, followRedirects } from "../../base/egress/client.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import { readSettings } from "../../base/settings/settings.ts";
import { findProgram, toolEnvironment } from "./command.ts";

const RELEASE = "https://github.com/mamba-org/micromamba-releases/releases/latest/download";
const MAX_BYTES = 256 * 1024 * 1024;
const PLATFORMS: Record<string, string> = {
  "linux-x64": "linux-64",
  "linux-arm64": "linux-aarch64",
  "darwin-x64": "osx-64",
  "darwin-arm64": "osx-arm64",
};

/** The path of micromamba, which installs programs from conda-forge: the one on PATH, or else its makers' release. */
export async function ensureMicromamba(cache: string): Promise<string> {
  const path = findProgram("micromamba") ?? join(cache, "programs", "micromamba");
  if (existsSync(path)) return path;
  try {
    await writeWhole(path, await downloadRelease(), 0o755, `${path}.${process.pid}`);
    return path;
  } catch (error) {
    throw new UserError(
      "micromamba_missing",
      `micromamba is not on PATH and could not be downloaded (${messageOf(error)}). Install it and start again.`,
    );
  }
}

async function downloadRelease(): Promise<Buffer> {
  const platform = PLATFORMS[`${process.platform}-${process.arch}`];
  if (!platform) throw new Error(`there is no release for ${process.platform} on ${process.arch}`);
  const address = `${RELEASE}/micromamba-${platform}`;
  const [program, checksum] = await Promise.all([download(address), download(`${address}.sha256`)]);
  if (!checksum.toString().startsWith(createHash("sha256").update(program).digest("hex"))) {
    throw new Error("its checksum did not match");
  }
  return program;
}

async function download(address: string): Promise<Buffer> {
  const send = createClient(readSettings(toolEnvironment()).proxy);
  const signal = AbortSignal.timeout(300_000);
  const reply = await followRedirects(new URL(address), (url) => send(url, { method: "GET", headers: {}, signal }));
  if (reply?.statusCode !== 200) throw new Error(`${address} answered ${reply?.statusCode ?? "only with redirects"}`);
  return readAll(reply.body, MAX_BYTES);
}
