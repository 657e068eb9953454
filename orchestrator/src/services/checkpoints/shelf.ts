/** Where one task's checkpoints lie: chunks by hash, and manifests by name. Whatever has a name is whole. */
export interface Shelf {
  /** Readies it for writing. */
  open(): Promise<void>;
  chunks(): Promise<string[]>;
  /** The names beside the chunks' folder. */
  names(): Promise<string[]>;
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
