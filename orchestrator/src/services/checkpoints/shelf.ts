/** Where one task's checkpoints lie: chunks by hash, and manifests by name. Whatever has a name is whole. */
export interface Shelf {
  /** Readies it for writing. */
  open(): Promise<void>;
  chunks(): Promise<string[]>;
  /** The names in one of its folders, or else beside them. */
  names(folder?: string): Promise<string[]>;
  /** What each file in one of its folders takes up. */
  sizes(folder: string): Promise<Map<string, number>>;
  /** Null when there is none. */
  read(path: string): Promise<Buffer | null>;
  put(path: string, data: Buffer): Promise<void>;
  /** Makes the chunks so far durable. The result gives the data its name, durably. */
  stage(path: string, data: Buffer): Promise<() => Promise<void>>;
  /** Takes a chunk from another task's shelf. */
  borrow(path: string, fromTask: string): Promise<void>;
  remove(path: string): Promise<void>;
  /** Removes what unfinished writes left. */
  tidy(): Promise<void>;
  removeAll(): Promise<void>;
  size(): Promise<number>;
}

export interface Shelves {
  of(taskId: string): Shelf;
  taskIds(): Promise<string[]>;
}

export const CHUNKS = "chunks";
export const DELTAS = "deltas";
export const KEPT = "kept";

/** What the smallest file costs on disk. */
export const BLOCK_BYTES = 4096;
