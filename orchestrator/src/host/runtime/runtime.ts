import type { Duplex } from "node:stream";

export interface SandboxSpec {
  id: string;
  cpus: number;
  memoryMb: number;
  pids: number;
  /** Its project chose `strict`, whatever the runtime's own profile allows. */
  strict?: boolean;
}

export type Observation =
  /** The engine did not answer. This is neither success nor absence. With `alone`, it answers of all but this one. */
  | { kind: "unknown"; reason: string; alone?: true }
  /** `cause` says what became of the container, where the runtime knows. */
  | { kind: "absent"; hasVolume: boolean; cause?: string }
  | {
      kind: "created" | "running";
      runtimeId: string;
      /** Made from another image, or under another profile, than a new container would be. */
      outdated: boolean;
      /** Why a started container is not up yet, as when a cluster has no room for it. */
      waiting?: string;
    }
  | {
      kind: "exited";
      runtimeId: string;
      outdated: boolean;
      exitCode: number;
      outOfMemory: boolean;
      /** It went down with the engine or the host, not by itself. */
      engineRestarted: boolean;
      /** What ended it, where the status does not say: an eviction, or a lost node. */
      cause?: string;
    };

/** `strict` is the engine's default confinement; `nested` relaxes just enough for rootless Docker. */
export interface Profile {
  name: "strict" | "nested";
  /** Why the profile is `strict`, for a person to read. */
  reason: string | null;
  /** What the owner can do about that. */
  remedy?: string;
}

/** What programs that were built in one sandbox depend on, to run in another. */
export interface System {
  /** Names the image, if possible without `desk`, which changes more often than the rest. */
  image: string;
  /** Null where the runtime does not know, as in a cluster whose nodes are not chosen by it. */
  architecture: string | null;
}

/** Where sandboxes run. Every call is safe to repeat. */
export interface Runtime {
  readonly profile: Profile;
  readonly system: System;
  /** Never throws. */
  observe(id: string): Promise<Observation>;
  /**
   * Makes the subnet, volume and container that are missing, and updates an existing container's limits.
   * A container under another profile than the spec's is replaced, on the same volume.
   */
  create(spec: SandboxSpec): Promise<void>;
  start(id: string): Promise<void>;
  /** Afterwards the container has exited, or is absent where a runtime keeps no stopped ones. */
  stop(id: string): Promise<void>;
  /** Keeps the volume and the subnet. */
  removeContainer(id: string): Promise<void>;
  /** Removes the container, the volume and the subnet. */
  remove(id: string): Promise<void>;
  /** This installation's sandboxes that have a container, a volume or a subnet. Throws when unsure. */
  list(): Promise<{ id: string; running: boolean }[]>;
  /** A byte pipe to `desk`. It closes when the exec ends, and destroying it ends the exec. */
  openLink(id: string): Promise<Duplex>;
  /** The last lines that the container printed. */
  logs(id: string, lines: number): Promise<string>;
  /** The last line or two that a command prints in a new container of the image, with no network. */
  ask?(command: string[]): Promise<string>;
  capacity(): Promise<{ cpus: number; memoryMb: number }>;
  /** Hints that a sandbox changed. Hints can be lost, so sweep as well. Returns a function that stops watching. */
  watch(onChange: (id: string) => void): () => void;
}

export const MAX_PROCESSES = 4096;

export interface OpenRuntime {
  runtimeFor(installationId: string): Runtime;
  release(): Promise<void>;
}
