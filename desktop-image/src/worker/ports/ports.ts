import { readdir, readFile, readlink } from "node:fs/promises";
import { type ListeningPort, previewBounds } from "@deskhand/protocol";
import { listenersIn } from "./sockets.ts";

/** Agent programs and the desktop's, which may be started through a wrapper. */
const OUR_PROGRAMS = /\/\.cache\/deskhand\/agent\/|^\/opt\/(desk|opencode)\/|\/(firefox-esr|geckodriver|zed-editor)$/;

const read = (path: string) => readFile(path, "utf8").catch(() => "");
const follow = (path: string) => readlink(path).catch(() => "");

/** Null for the worker, for what it starts itself, and for our programs. A command always has a shell above it. */
async function nameOf(pid: string): Promise<string | null> {
  const [, name = "", parent] = /\((.*)\) \S (\d+)/s.exec(await read(`/proc/${pid}/stat`)) ?? [];
  if (!parent || [pid, parent].includes(String(process.pid))) return null;
  const [, script = ""] = (await read(`/proc/${pid}/cmdline`)).split("\0");
  const executable = await follow(`/proc/${pid}/exe`);
  if (OUR_PROGRAMS.test(executable) || OUR_PROGRAMS.test(script)) return null;
  if (name === "rootlesskit") return "docker";
  // Node names its first thread, and so its process, this way.
  return name.endsWith("MainThread") ? "node" : name;
}

/** The name of the program that holds each socket. Null if that is ours, or another user's, such as the keeper. */
async function holdersOf(inodes: string[]): Promise<Map<string, string | null>> {
  const holders = new Map<string, string | null>();
  for (const pid of (await readdir("/proc")).filter((name) => /^\d+$/.test(name))) {
    const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
    const open = new Set(await Promise.all(descriptors.map((fd) => follow(`/proc/${pid}/fd/${fd}`))));
    for (const inode of inodes) {
      if (open.has(`socket:[${inode}]`) && holders.get(inode) !== null) holders.set(inode, await nameOf(pid));
    }
  }
  return holders;
}

/** The returned function lists the ports of the project's own programs, lowest first. */
export function createPortFinder(): () => Promise<ListeningPort[]> {
  let known = new Map<string, string | null>();
  return async () => {
    const listeners = (await Promise.all([read("/proc/net/tcp"), read("/proc/net/tcp6")])).flatMap(listenersIn);
    const before = known;
    const fresh = listeners.map(({ inode }) => inode).filter((inode) => !before.has(inode));
    const found = fresh.length > 0 ? await holdersOf(fresh) : undefined;
    known = new Map(listeners.map(({ inode }) => [inode, before.get(inode) ?? found?.get(inode) ?? null]));
    // The same number can be ours on one address and a project's on another.
    const ours = new Set(listeners.filter(({ inode }) => known.get(inode) === null).map(({ port }) => port));
    return [...new Map(listeners.map(({ port, inode }) => [port, known.get(inode) ?? ""]))]
      .filter(([port]) => !ours.has(port))
      .sort(([a], [b]) => a - b)
      .slice(0, previewBounds.ports)
      .map(([port, program]) => ({ port, program }));
  };
}
