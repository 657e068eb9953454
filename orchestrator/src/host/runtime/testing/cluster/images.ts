import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type Docker from "dockerode";
import { extract, pack } from "tar-stream";
import { run } from "../../../programs/command.ts";
import { FOREIGN_IMAGE, type Layout, PAUSE_IMAGE } from "./config.ts";

const OCI = "application/vnd.oci.image";
const digestOf = (bytes: Buffer): string => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;

const ctr = ({ folder }: Layout, ...args: string[]) =>
  ["ctr", "--address", join(folder, "containerd.sock"), "--namespace", "k8s.io", "images", ...args] as const;

async function importArchive(layout: Layout, archive: NodeJS.ReadableStream): Promise<void> {
  const [program, ...args] = ctr(layout, "import", "-");
  const child = spawn(program, args, { stdio: ["pipe", "ignore", "pipe"] });
  const [errors, [status]] = await Promise.all([
    text(child.stderr),
    once(child, "close"),
    pipeline(archive, child.stdin).catch(() => {}),
  ]);
  if (status !== 0) throw new Error(`ctr could not import an image: ${errors}`);
}

/** Copies an image whole from the Docker engine to the cluster, and returns what removes it again. */
export async function copyImage(layout: Layout, docker: Docker, name: string): Promise<() => Promise<unknown>> {
  await importArchive(layout, await docker.getImage(name).get());
  const { Id: id } = await docker.getImage(name).inspect();
  return () => run([...ctr(layout, "remove", "--sync", name, id)]);
}

/**
 * Copies a desktop image from the Docker engine to the cluster. Its heavy base is copied once and kept, and
 * /opt/desk is put on top of that each time. The users that skills' scripts run as are left out.
 */
export async function loadImage(layout: Layout, docker: Docker, image: string, name: string): Promise<void> {
  const { Config, Architecture: architecture } = await docker.getImage(image).inspect();
  const tags = (await docker.getImage(image).history()).flatMap(({ Tags }) => Tags ?? []);
  const base = tags.find((tag) => tag.startsWith("deskhand-base:"));
  if (!base) throw new Error(`${image} is not made from a base image`);
  const present = (await run([...ctr(layout, "list", "--quiet")])).split("\n").filter(Boolean);
  if (!present.some((each) => each.endsWith(`/${base}`))) {
    if (present.length > 0) await run([...ctr(layout, "remove", ...present)]);
    await importArchive(layout, await docker.getImage(base).get());
  }

  const blobs = join(layout.images, "io.containerd.content.v1.content", "blobs");
  const { Layers = [] } = (await docker.getImage(base).inspect()).RootFS;
  const below = Layers.map((digest) => ({ digest, size: statSync(join(blobs, ...digest.split(":"))).size }));
  const container = await docker.createContainer({ Image: image, HostConfig: { NetworkMode: "none" } });
  const desk = await container
    .getArchive({ path: "/opt/desk" })
    .then(buffer)
    .finally(() => container.remove());
  const { Env, Entrypoint } = Config;
  const add = (as: string, config: object, top?: Buffer) =>
    importArchive(layout, ociArchive(as, { architecture, config }, below, top));
  await add(name, { Env, Entrypoint }, await underOpt(desk));
  // Every pod needs a process that only holds its namespaces.
  await add(PAUSE_IMAGE, { Env, Cmd: ["sleep", "infinity"] });
  await add(FOREIGN_IMAGE, { Env }, await foreignShell());
}

/** A layer whose `bash` is marked as a program for IBM Z. */
async function foreignShell(): Promise<Buffer> {
  const program = readFileSync("/bin/sh");
  program.writeUInt16LE(22, 18);
  const layer = pack();
  layer.entry({ name: "usr/local/bin/bash", mode: 0o755 }, program);
  layer.finalize();
  return buffer(layer);
}

/** The engine names an archive's entries from the folder that was asked for, and a layer names them from the root. */
async function underOpt(archive: Buffer): Promise<Buffer> {
  const [entries, layer] = [extract(), pack()];
  const packed = buffer(layer);
  entries.end(archive);
  for await (const entry of entries)
    layer.entry({ ...entry.header, name: `opt/${entry.header.name}` }, await buffer(entry));
  layer.finalize();
  return packed;
}

/** An image that names layers which the cluster already has, and brings at most one of its own. */
function ociArchive(name: string, settings: object, below: { digest: string; size: number }[], top?: Buffer) {
  const archive = pack();
  const json = (value: object): Buffer => Buffer.from(JSON.stringify(value));
  const add = (bytes: Buffer) => {
    const digest = digestOf(bytes);
    archive.entry({ name: `blobs/${digest.replace(":", "/")}` }, bytes);
    return { digest, size: bytes.length };
  };
  const layers = [...below, ...(top ? [add(top)] : [])].map((layer) => ({
    ...layer,
    mediaType: `${OCI}.layer.v1.tar`,
  }));
  const rootfs = { type: "layers", diff_ids: layers.map(({ digest }) => digest) };
  const config = { ...add(json({ ...settings, os: "linux", rootfs })), mediaType: `${OCI}.config.v1+json` };
  const mediaType = `${OCI}.manifest.v1+json`;
  const manifest = add(json({ schemaVersion: 2, mediaType, config, layers }));
  const manifests = [{ ...manifest, mediaType, annotations: { "io.containerd.image.name": name } }];
  archive.entry({ name: "index.json" }, json({ schemaVersion: 2, manifests }));
  archive.entry({ name: "oci-layout" }, json({ imageLayoutVersion: "1.0.0" }));
  archive.finalize();
  return archive;
}
