import * as z from "zod";
import { connect, type EngineAddress } from "./client.ts";

export const EngineInfo = z
  .object({
    ID: z.string(),
    Name: z.string(),
    ServerVersion: z.string(),
    KernelVersion: z.string(),
    Architecture: z.string(),
    DockerRootDir: z.string(),
    DriverStatus: z.array(z.array(z.string())).nullish(),
    CpuCfsQuota: z.boolean(),
    MemoryLimit: z.boolean(),
    PidsLimit: z.boolean(),
    NCPU: z.number(),
    MemTotal: z.number(),
    ContainersRunning: z.number(),
    SecurityOptions: z.array(z.string()).nullish(),
    Runtimes: z.record(z.string(), z.unknown()).nullish(),
  })
  .transform((info) => ({
    id: info.ID,
    /** Its machine's host name. */
    name: info.Name,
    version: info.ServerVersion,
    kernel: info.KernelVersion,
    /** In Debian's words. */
    architecture: { x86_64: "amd64", aarch64: "arm64" }[info.Architecture] ?? info.Architecture,
    folder: info.DockerRootDir,
    hasContainerdStore: !!info.DriverStatus?.flat().includes("io.containerd.snapshotter.v1"),
    /** A rootless engine has only the controllers that were delegated to its user. */
    canLimit: { CPU: info.CpuCfsQuota, memory: info.MemoryLimit, processes: info.PidsLimit },
    cpus: info.NCPU,
    memoryMb: Math.floor(info.MemTotal / 2 ** 20),
    runningContainers: info.ContainersRunning,
    securityOptions: info.SecurityOptions ?? [],
    hasAppArmor: !!info.SecurityOptions?.some((option) => option.startsWith("name=apparmor")),
    hasSeLinux: !!info.SecurityOptions?.includes("name=selinux"),
    runtimes: Object.keys(info.Runtimes ?? {}),
  }));
export type EngineInfo = z.infer<typeof EngineInfo>;

/** Rejects when the engine does not answer. */
export async function inspectEngine(address: EngineAddress): Promise<EngineInfo> {
  const { docker } = await connect(address);
  return EngineInfo.parse(await docker.info());
}
