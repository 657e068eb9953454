export * from "./paths.ts";
export * from "./router.tsx";
export * from "./search.ts";
