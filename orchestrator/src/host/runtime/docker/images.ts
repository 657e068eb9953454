import { stripVTControlCharacters } from "node:util";
import { messageOf } from "../../../base/errors.ts";
import { lastLines } from "../../programs/command.ts";
import type { Report } from "../../programs/progress.ts";
import { buildKitOutput } from "./buildkit-output.ts";
import { connect, type EngineAddress, unless } from "./client.ts";
import { EngineInfo } from "./engine-info.ts";
import { jsonLines } from "./json-lines.ts";

const KEPT_OUTPUT = 4096;

export interface Build {
  tag: string;
  /** A tar archive with a Dockerfile at its top. */
  context: NodeJS.ReadableStream;
  args?: Record<string, string>;
  /** With none, the build reaches nothing. */
  network?: "default" | "host";
  onProgress?: Report;
}

export interface Images {
  has(tag: string): Promise<boolean>;
  build(build: Build): Promise<void>;
  /** Makes an image from a tar archive of its files. */
  import(tag: string, archive: NodeJS.ReadableStream): Promise<void>;
  /** Returns why a pull failed, or null if all worked. */
  tryPull(tags: string[]): Promise<string | null>;
  /** Removes the unnamed images that have a label. */
  discard(label: string): Promise<void>;
  /** Removes a repository's images that were made before a date, unless they are spared or have a container. */
  prune(repository: string, before: Date, spared: string[]): Promise<void>;
}

export async function openImages(engine: EngineAddress): Promise<Images> {
  const { docker, patient } = await connect(engine);
  return {
    has: async (tag) => !!(await unless([404], docker.getImage(tag).inspect())),
    async build({ tag, context, args = {}, network = "none", onProgress }) {
      // On the containerd store, each step of the classic builder reads every file of the image twice. On the older
      // store it is quick, and leaves no build cache, which older engines never clear.
      const version = EngineInfo.parse(await docker.info()).hasContainerdStore ? "2" : "1";
      const options = { t: tag, buildargs: args, forcerm: true, networkmode: network, version } as const;
      await follow(await patient.buildImage(context, options), onProgress);
    },
    async import(name, archive) {
      const [repo, tag] = name.split(":");
      await follow(await patient.importImage(archive, { repo, tag }));
    },
    tryPull: (tags) => Promise.all(tags.map((tag) => docker.pull(tag).then(follow))).then(() => null, messageOf),
    async discard(label) {
      await patient.pruneImages({ filters: { label: [label], dangling: ["true"] } });
    },
    async prune(repository, before, spared) {
      const images = await docker.listImages({ filters: { reference: [repository] } });
      const old = images.filter((image) => image.Created * 1000 < before.getTime());
      for (const tag of old.flatMap((image) => image.RepoTags ?? [])) {
        if (!tag.startsWith(`${repository}:`) || spared.includes(tag)) continue;
        // Unforced, the engine refuses (409) to remove an image that a container uses.
        await unless([404, 409], docker.getImage(tag).remove());
      }
    },
  };
}

interface Message {
  stream?: string;
  /** Text where it is BuildKit's progress. */
  aux?: unknown;
  /** Every engine sends this. Newer ones no longer send `error` beside it. */
  errorDetail?: { message?: string };
}

/** A failed pull or build answers 200, and says so only in its last message. */
async function follow(progress: NodeJS.ReadableStream, onProgress?: Report): Promise<void> {
  let recent = "";
  for await (const { stream = "", aux, errorDetail } of jsonLines<Message>(progress)) {
    if (errorDetail) throw new Error(`${lastLines(recent, 12)}\n${errorDetail.message}`.trim());
    const output = stripVTControlCharacters(typeof aux === "string" ? buildKitOutput(aux) : stream);
    recent = (recent + output).slice(-KEPT_OUTPUT);
    onProgress?.(output);
  }
}
