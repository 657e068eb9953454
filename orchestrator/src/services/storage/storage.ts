import { existsSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Bucket } from "../../base/bucket/bucket.ts";
import { UserError } from "../../base/errors.ts";
import { writeHomeFile } from "../../base/installation/home.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { bucketShelves } from "../checkpoints/bucket-shelves.ts";
import { diskShelves } from "../checkpoints/disk-shelves.ts";
import type { Shelves } from "../checkpoints/shelf.ts";
import { bucketContents } from "../files/bucket-contents.ts";
import type { Contents } from "../files/contents.ts";
import { openDiskContents } from "../files/disk-contents.ts";
import { moveUp } from "./transfer.ts";
import { bucketVideos, diskVideos, type Videos } from "./videos.ts";

/** In the data folder, once stored files and checkpoints have left it. */
const BUCKET_FILE = "bucket";
/** In the bucket: whose it is. */
const OWNER_KEY = "installation-id";

/** Where stored files, checkpoints and recordings are kept. */
export interface Storage {
  contents: Contents;
  shelves: Shelves;
  videos: Videos;
}

type Place = Pick<Settings, "home" | "bucket">;

export async function openStorage(place: Place, installationId: string): Promise<Storage> {
  const { home } = place;
  const bucket = await bucketOf(place);
  const contents = await openDiskContents(join(home, "files"));
  if (!bucket) return { contents, shelves: diskShelves(join(home, "checkpoints")), videos: diskVideos(home) };
  await claim(bucket, home, installationId);
  await moveUp(home, bucket);
  return { contents: bucketContents(bucket, contents), shelves: bucketShelves(bucket), videos: bucketVideos(bucket) };
}

/** Without its bucket, an installation would take every checkpoint for absent, so it is refused instead. */
export async function bucketOf({ home, bucket }: Place): Promise<Bucket | undefined> {
  if (bucket) return (await import("../../base/bucket/bucket.ts")).createBucket(bucket);
  if (!existsSync(join(home, BUCKET_FILE))) return undefined;
  throw new UserError(
    "bucket_missing",
    `The files and checkpoints of ${home} are in object storage. Set DESKHAND_S3_BUCKET and its keys again.`,
  );
}

/** An installation deletes what its database does not name, so two must never share a folder of a bucket. */
async function claim(bucket: Bucket, home: string, installationId: string): Promise<void> {
  const stored = await bucket.get(OWNER_KEY);
  const owner = stored && (await text(stored));
  if (owner !== installationId) {
    if (owner !== null) {
      const remedy = "Give this one its own folder, as in DESKHAND_S3_BUCKET=NAME/FOLDER.";
      throw new UserError("bucket_taken", `${bucket.address} belongs to another installation. ${remedy}`);
    }
    if (existsSync(join(home, BUCKET_FILE))) {
      const remedy = "Name the bucket that it had, or copy all of that one here.";
      throw new UserError("bucket_wrong", `${bucket.address} does not hold this installation's files. ${remedy}`);
    }
    await bucket.put(OWNER_KEY, Buffer.from(installationId));
  }
  await writeHomeFile(home, BUCKET_FILE, bucket.address);
}
