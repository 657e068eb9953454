import type { NextConfig } from "next";

export default {
  output: "export",
  agentRules: false,
  experimental: {
    // With the server away, a click waits for it. Otherwise Next would load the address, and so end the uploads.
    useOffline: true,
    // An exported page holds no data, so one that has been seen is not fetched again.
    staleTimes: { dynamic: 86_400, static: 86_400 },
  },
  // `npm run typecheck` does this, for every workspace alike.
  typescript: { ignoreBuildErrors: true },
} satisfies NextConfig;
