export * from "./client.ts";
export * from "./keys.ts";
export * from "./needs.ts";
export * from "./provider.tsx";
export * from "./queries.ts";
export * from "./stages.ts";
export * from "./stored.ts";
export * from "./use-call.ts";
