import { messageOf } from "../../../base/errors.ts";
import type { Report } from "../../programs/progress.ts";
import { connect, type EngineAddress, unless } from "./client.ts";
import { jsonLines } from "./json-lines.ts";

export interface Build {
  tag: string;
  /** A tar archive with a Dockerfile at its top. */
  context: NodeJS.ReadableStream;
  args?: Record<string, string>;
  online?: boolean;
  onProgress?: Report;
}

export interface Images {
  has(tag: string): Promise<boolean>;
  build(build: Build): Promise<void>;
  /** Makes an image from a tar archive of its files. */
  import(tag: string, archive: NodeJS.ReadableStream): Promise<void>;
  /** Returns why the pull failed, or null if it worked. */
  tryPull(tag: string): Promise<string | null>;
  /** Removes a repository's images that were made before a date, unless they are spared or have a container. */
  prune(repository: string, before: Date, spared: string[]): Promise<void>;
}

export async function openImages(engine: EngineAddress): Promise<Images> {
  const { docker, patient } = await connect(engine);
  return {
    has: async (tag) => !!(await unless([404], docker.getImage(tag).inspect())),
    async build({ tag, context, args = {}, online = false, onProgress }) {
      const options = { t: tag, buildargs: args, forcerm: true, networkmode: online ? "default" : "none" };
      await follow(await patient.buildImage(context, options), onProgress);
    },
    async import(name, archive) {
      const [repo, tag] = name.split(":");
      await follow(await patient.importImage(archive, { repo, tag }));
    },
    tryPull: (tag) =>
      docker
        .pull(tag)
        .then(follow)
        .then(() => null, messageOf),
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
  error?: string;
  /** Takes the place of `error` from Docker 29 on. */
  errorDetail?: { message?: string };
}

/** A failed pull or build answers 200, and says so only in its last message. */
async function follow(progress: NodeJS.ReadableStream, onProgress?: Report): Promise<void> {
  let recent: string[] = [];
  for await (const { stream, errorDetail, error = errorDetail?.message } of jsonLines<Message>(progress)) {
    if (error) throw new Error([...recent, error].join("\n"));
    if (!stream?.trim()) continue;
    recent = [...recent.slice(-5), stream.trim()];
    onProgress?.(stream);
  }
}
