export * from "./files.ts";
export * from "./read.ts";
export * from "./values.ts";
export * from "./versions.ts";
export * from "./wanted.ts";
export * from "./xml.ts";
