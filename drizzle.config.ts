import { defineConfig } from "drizzle-kit";

export default defineConfig({ dialect: "postgresql", schema: "./orchestrator/src/**/tables.ts", out: "./migrations" });
