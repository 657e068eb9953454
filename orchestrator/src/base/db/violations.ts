import { codeOf } from "../errors.ts";

/** Postgres refused a row because another has the same unique key. */
export const isDuplicate = (error: unknown): boolean => codeOf(error) === "23505";

/** Postgres refused a row because one that it refers to is gone. */
export const isOrphan = (error: unknown): boolean => codeOf(error) === "23503";
