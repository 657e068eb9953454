import type { Readable } from "node:stream";
import {
  CopyObjectCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  PutObjectCommand,
  paginateListObjectsV2,
  S3Client,
  S3ServiceException,
} from "@aws-sdk/client-s3";
import { Upload } from "@aws-sdk/lib-storage";
import { messageOf, UserError } from "../errors.ts";
import type { BucketSettings } from "../settings/bucket.ts";
import type { Span } from "./span.ts";

export interface Listing {
  objects: { name: string; size: number }[];
  folders: string[];
}

/** One installation's part of an S3 bucket. Keys are paths, laid out as in the data folder. */
export interface Bucket {
  /** For messages. */
  address: string;
  put(key: string, data: Buffer): Promise<void>;
  /** The object appears whole or not at all. */
  upload(key: string, source: Readable, size: number): Promise<void>;
  /** Null when the server says that there is no such object. */
  get(key: string, span?: Span): Promise<Readable | null>;
  has(key: string): Promise<boolean>;
  copy(from: string, to: string): Promise<void>;
  remove(key: string): Promise<void>;
  /** A page at a time, with names relative to the folder. `deep` gives all that is under it, as objects. */
  list(folder: string, depth: "shallow" | "deep"): AsyncIterable<Listing>;
}

const PART_BYTES = 8 * 1024 * 1024;
const MAX_PARTS = 10_000;

export function createBucket({ name, prefix, endpoint, region, accessKey, secretKey }: BucketSettings): Bucket {
  const client = new S3Client({
    region,
    credentials: { accessKeyId: accessKey, secretAccessKey: secretKey },
    ...(endpoint && { endpoint, forcePathStyle: true }),
    // The server reads only its own settings, and not the address that another program's variables name.
    ignoreConfiguredEndpointUrls: true,
    // Many S3-compatible servers refuse the newer checksums.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    // A viewer who pauses a video holds a connection, which must not keep a checkpoint waiting.
    requestHandler: {
      connectionTimeout: 10_000,
      socketTimeout: 120_000,
      httpAgent: { maxSockets: 1024 },
      httpsAgent: { maxSockets: 1024 },
    },
  });
  const address = `${endpoint ?? "s3:/"}/${name}/${prefix}`;
  const at = (key: string) => ({ Bucket: name, Key: prefix + key });

  function explain(error: unknown): never {
    const cause = error instanceof S3ServiceException ? `${error.name}: ${error.message}` : messageOf(error);
    const message = `The object storage at ${address} failed (${cause}). Check it, and the DESKHAND_S3_ settings.`;
    throw new UserError("storage_failed", message, { status: 503 });
  }

  function unlessAbsent(error: unknown): null {
    const isAbsent = error instanceof S3ServiceException && ["NoSuchKey", "NotFound"].includes(error.name);
    return isAbsent ? null : explain(error);
  }

  return {
    address,

    async put(key, data) {
      await client.send(new PutObjectCommand({ ...at(key), Body: data })).catch(explain);
    },

    async upload(key, source, size) {
      const partSize = Math.max(PART_BYTES, Math.ceil(size / MAX_PARTS));
      await new Upload({ client, params: { ...at(key), Body: source }, partSize, queueSize: 2 }).done().catch(explain);
    },

    async get(key, span) {
      const range = span && { Range: `bytes=${span.start}-${span.start + span.length - 1}` };
      const found = await client.send(new GetObjectCommand({ ...at(key), ...range })).catch(unlessAbsent);
      return found && (found.Body as Readable);
    },

    has: async (key) => (await client.send(new HeadObjectCommand(at(key))).catch(unlessAbsent)) !== null,

    async copy(from, to) {
      const CopySource = encodeURI(`${name}/${prefix}${from}`);
      await client.send(new CopyObjectCommand({ ...at(to), CopySource })).catch(explain);
    },

    async remove(key) {
      await client.send(new DeleteObjectCommand(at(key))).catch(unlessAbsent);
    },

    async *list(folder, depth) {
      const Prefix = `${prefix}${folder}/`;
      const query = { Bucket: name, Prefix, ...(depth === "shallow" && { Delimiter: "/" }) };
      try {
        for await (const { Contents = [], CommonPrefixes = [] } of paginateListObjectsV2({ client }, query)) {
          yield {
            objects: Contents.filter(({ Key }) => !Key?.endsWith("/")).map(({ Key = "", Size = 0 }) => ({
              name: Key.slice(Prefix.length),
              size: Size,
            })),
            folders: CommonPrefixes.map((each) => each.Prefix?.slice(Prefix.length, -1) ?? ""),
          };
        }
      } catch (error) {
        explain(error);
      }
    },
  };
}
