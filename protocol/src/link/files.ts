import * as z from "zod";
import { FileOrder, SessionFile, SessionPage, Synced, Transferred } from "../api/files.ts";

const Path = z.string().max(8192);

/** A stored file or folder, and its path under `~/inputs`. */
export const Input = z.object({ id: z.string().max(100), path: Path });
export type Input = z.infer<typeof Input>;

export const fileCalls = {
  listFiles: {
    input: z.object({ path: Path, after: Path.optional(), limit: z.int(), order: FileOrder.optional() }),
    output: SessionPage,
  },
  showFile: { input: z.object({ path: Path }), output: SessionFile },
  /** Returns when it is all in `~/inputs`. */
  fetchInput: { input: Input, output: Transferred },
  /** Returns when they are all stored. No paths means the outputs. */
  syncFiles: { input: z.object({ paths: z.array(Path) }), output: Synced },
} as const;

/** What the sandbox asks of the outward service `files`. Each is a POST, and a refusal is plain text. */
export const fileRequests = {
  /** `Located` and `after` in the query; a page of `StoredFile`s back. */
  list: "/list",
  /** `Located` in the query; a `StoredFile` back. */
  find: "/find",
  /** `?id=&start=&length=`: those bytes. */
  read: "/read",
  /** An `Input` in the query; a bundle back. */
  bundle: "/bundle",
  /** A `KnownRequest`; `Known`s back. */
  known: "/known",
  /** `?path=&show=`, and the contents; a `Known` back. */
  save: "/save",
  /** `?name=`, and a picture for the thread; a `Known` back. */
  screenshot: "/screenshot",
} as const;

/** As base64 this is 5 MB, which is the most that Anthropic takes. */
export const MAX_SCREENSHOT_BYTES = 3_750_000;

export const Located = z.object({ scope: z.enum(["task", "project", "installation"]), path: Path });
export type Located = z.infer<typeof Located>;

/** `stored` asks what is at these paths now. `synced` asks what was last sent, even if a person has since deleted it. */
export const KnownRequest = z.object({ of: z.enum(["stored", "synced"]), paths: z.array(Path).max(1000) });
export type KnownRequest = z.infer<typeof KnownRequest>;

export const Known = z.object({ path: Path, size: z.number(), hash: z.string() });
export type Known = z.infer<typeof Known>;

/** Where a saved file appears besides its folder. A card is in the Library too. */
export const Showing = z.enum(["nowhere", "library", "card"]);
export type Showing = z.infer<typeof Showing>;
