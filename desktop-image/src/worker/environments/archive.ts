import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdir } from "node:fs/promises";
import type { Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { agents } from "@deskhand/protocol";
import { tailOf } from "../../shared/plain-text.ts";
import { ENVIRONMENT_FOLDER } from "../workspace/inherited.ts";
import { AS_OWNER, HAS_SUB_IDS } from "../workspace/owner.ts";
import { GROUND_RECORD } from "../workspace/volume.ts";

/** From the home folder, as all paths here are. An archive is unpacked in this before any of it is used. */
export const ARRIVING = ".deskhand/arriving";
/** Names the kind of processor that the environment was built on. */
export const ARCHITECTURE = `${ENVIRONMENT_FOLDER}/architecture`;
export const DOCKER_DATA = ".local/share/docker";

const under = (folder: string, ...names: string[]) => names.map((name) => `${folder}/${name}`);

/** What belongs to one sandbox: Deskhand's, the desktop's and the agents' own state. */
export const LEFT_OUT = [
  ...["specs", "inputs", "outputs", "skills", ARRIVING],
  ...[".bash_history", ".mozilla", ".pki", ".Xauthority"],
  ...under(".cache", "deskhand", "fontconfig", "mesa_shader_cache", "mesa_shader_cache_db", "mozilla"),
  ...under(".cache", "openbox", "tint2", "zed"),
  ...under(".config", "tint2", "zed"),
  ...under(".local/share", "deskhand", "zed"),
  ...under(".local/state", "deskhand", "zed"),
  ...agents.flatMap((agent) => ("stateFolders" in agent && agent.stateFolders) || []),
];

/** Docker's layers keep what they have deleted in attributes. */
const FORM = ["--numeric-owner", "--xattrs", "--xattrs-include=user.*", "--xattrs-include=security.capability"];
const BLOCKS = "--blocking-factor=512";
/** The desktop writes in folders such as `.cache` meanwhile. */
const SOMETHING_CHANGED = 1;

function startTar(folder: string, args: string[]) {
  const tar = spawn("/usr/bin/env", [...AS_OWNER, "tar", ...FORM, BLOCKS, ...args], { cwd: folder });
  const complaint = text(tar.stderr).then((said) => tailOf(said, 500).replace(/\s+/g, " ").trim());
  return { tar, ended: Promise.all([once(tar, "close"), complaint]).then(([[code], said]) => ({ code, said })) };
}

/** Writes the home folder as a tar archive under Zstandard, whose checksum covers it all. Leaves `output` open. */
export async function pack(home: string, output: Writable): Promise<void> {
  const tops = (await readdir(home)).filter((name) => name !== ".deskhand");
  const { tar, ended } = startTar(home, [
    ...["--create", "--sparse", "--use-compress-program=zstd -T0 --long"],
    // Build tools compare times to the nanosecond, which only this format holds.
    ...["--format=posix", "--pax-option=exthdr.name=%d/PaxHeaders/%f,delete=atime,delete=ctime"],
    ...(HAS_SUB_IDS ? [] : ["--owner=0", "--group=0"]),
    ...["--anchored", "--no-wildcards", ...LEFT_OUT.map((path) => `--exclude=${path}`)],
    ...["--no-unquote", "--", GROUND_RECORD, ENVIRONMENT_FOLDER, ...tops],
  ]);
  await pipeline(tar.stdout, output, { end: false });
  const { code, said } = await ended;
  if (code !== 0 && code !== SOMETHING_CHANGED) throw new Error(`The home folder could not be archived. ${said}`);
}

export async function unpack(archive: AsyncIterable<Buffer>, folder: string): Promise<void> {
  const { tar, ended } = startTar(folder, [
    // `--ignore-zeros` makes it read to the very end, where the checksum is.
    ...["--extract", "--zstd", "--ignore-zeros", "--read-full-records", "--same-permissions"],
    ...(HAS_SUB_IDS ? [] : ["--no-same-owner", `--exclude=${DOCKER_DATA}`]),
  ]);
  const [sent] = await Promise.allSettled([pipeline(archive, tar.stdin)]);
  const { code, said } = await ended;
  // When tar gives up, the pipe to it fails too, and tar's words say more.
  if (sent.status === "rejected" && !/EPIPE|ERR_STREAM/.test(sent.reason.code)) throw sent.reason;
  if (code !== 0) throw new Error(said);
}
