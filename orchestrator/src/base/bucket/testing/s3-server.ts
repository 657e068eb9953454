import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CreateBucketCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { ensureCondaPrograms } from "../../../host/programs/conda.ts";
import { eventually } from "../../patience.ts";
import { readSettings } from "../../settings/settings.ts";
import { type Bucket, createBucket } from "../bucket.ts";

export interface S3Server {
  /** A server's settings, for a folder of the bucket. */
  env(folder: string): Record<string, string>;
  bucket(folder: string): Bucket;
  close(): Promise<void>;
}

const BUCKET = "deskhand";
const SERVICES = ["master", "volume", "filer", "s3"];

/** SeaweedFS, on loopback, with signatures checked. */
export async function startS3Server(): Promise<S3Server> {
  const programs = await ensureCondaPrograms(readSettings(process.env).cache, "seaweedfs", ["seaweedfs"]);
  const folder = await mkdtemp(join(tmpdir(), "deskhand-s3-"));
  const [accessKey, secretKey] = ["deskhand", randomBytes(16).toString("hex")];
  const identity = { name: "deskhand", credentials: [{ accessKey, secretKey }], actions: ["Admin"] };
  await writeFile(join(folder, "s3.json"), JSON.stringify({ identities: [identity] }));
  const flags = SERVICES.flatMap((service) => [`-${service}.port`, `-${service}.port.grpc`]);
  const ports = await freePorts(flags.length);
  const args = [
    ...["server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", `-dir=${folder}`, "-s3.config=s3.json"],
    ...["-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=50", "-s3.port.iceberg=0"],
    ...flags.map((flag, index) => `${flag}=${ports[index]}`),
  ];
  const child = spawn(join(programs, "bin", "weed"), args, {
    cwd: folder,
    env: {},
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "exit");
  let output = "";
  child.stderr.on("data", (text) => {
    output = (output + text).slice(-4000);
  });

  const endpoint = `http://127.0.0.1:${ports[flags.indexOf("-s3.port")]}`;
  const credentials = { accessKeyId: accessKey, secretAccessKey: secretKey };
  const client = new S3Client({ endpoint, credentials, region: "us-east-1", forcePathStyle: true, maxAttempts: 1 });
  let isReady = false;
  await eventually(async () => {
    await client.send(new CreateBucketCommand({ Bucket: BUCKET })).catch(() => {});
    const write = client.send(new PutObjectCommand({ Bucket: BUCKET, Key: "ready", Body: "yes" }));
    isReady = await write.then(Boolean, () => false);
    return isReady || child.exitCode !== null;
  }, 80_000);

  async function close(): Promise<void> {
    child.kill("SIGKILL");
    await exited;
    await rm(folder, { recursive: true, force: true });
  }
  if (!isReady) await close().then(() => Promise.reject(new Error(`The S3 server did not start: ${output}`)));

  return {
    close,
    bucket: (name) =>
      createBucket({ name: BUCKET, prefix: `${name}/`, endpoint, region: "us-east-1", accessKey, secretKey }),
    env: (name) => ({
      DESKHAND_S3_ENDPOINT: endpoint,
      DESKHAND_S3_BUCKET: `${BUCKET}/${name}`,
      DESKHAND_S3_ACCESS_KEY: accessKey,
      DESKHAND_S3_SECRET_KEY: secretKey,
    }),
  };
}

async function freePorts(count: number): Promise<number[]> {
  const holders = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(holders.map((holder) => once(holder, "listening")));
  const ports = holders.map((holder) => (holder.address() as AddressInfo).port);
  await Promise.all(holders.map((holder) => once(holder.close(), "close")));
  return ports;
}
