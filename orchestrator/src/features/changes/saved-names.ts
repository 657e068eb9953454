// A checkpoint's names need not be UTF-8, so each of their characters stands for one byte.

export const raw = (name: string): Buffer => Buffer.from(name, "latin1");

export const toSavedName = (text: string): string => Buffer.from(text).toString("latin1");

export const fromSavedName = (name: string): string => raw(name).toString();
