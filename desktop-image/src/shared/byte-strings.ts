// The name of a file or a ref need not be UTF-8, so it is held as a string of bytes, one to a character.

export const bytesOf = (text: string): string => Buffer.from(text).toString("latin1");
export const raw = (bytes: string): Buffer => Buffer.from(bytes, "latin1");
export const textOf = (bytes: string): string => raw(bytes).toString();
