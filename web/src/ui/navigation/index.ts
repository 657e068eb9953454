export * from "./history.ts";
export * from "./link.tsx";
export * from "./paths.ts";
