import { parseArgs } from "node:util";
import { TestServer } from "../e2e/testing/server.ts";
import { bounds } from "./bounds/bounds.ts";
import { checkpoint } from "./checkpoint.ts";
import { diff } from "./diff.ts";
import { files } from "./files.ts";
import { preview } from "./preview.ts";
import { readyToTest } from "./ready-to-test.ts";
import { record } from "./record.ts";
import { type Benchmark, type Result, tableOf } from "./results.ts";
import { rewind } from "./rewind.ts";
import { growth } from "./scale/growth.ts";
import { links } from "./scale/links.ts";
import { replyGrowth } from "./scale/reply-growth.ts";
import { search } from "./scale/search.ts";
import { team } from "./scale/team.ts";
import { start } from "./start.ts";
import { stream } from "./stream/stream.ts";
import { timeline } from "./timeline.ts";
import { turnBytes } from "./turn-bytes.ts";

const benchmarks: Benchmark[] = [
  start,
  rewind,
  readyToTest,
  stream,
  record,
  timeline,
  preview,
  files,
  checkpoint,
  turnBytes,
  diff,
  growth,
  search,
  bounds,
  replyGrowth,
  links,
  team,
];

const { values, positionals } = parseArgs({ options: { json: { type: "boolean" } }, allowPositionals: true });
const known = benchmarks.flatMap(({ names }) => names);
const unknown = positionals.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`There is no benchmark ${JSON.stringify(unknown)}. There are: ${known.join(", ")}.`);
  process.exit(1);
}
const wanted = new Set(positionals.length > 0 ? positionals : known);

const results: Result[] = [];
for (const benchmark of benchmarks.filter(({ names }) => names.some((name) => wanted.has(name)))) {
  const servers: TestServer[] = [];
  const startServer = (env?: Record<string, string>) => {
    const server = new TestServer(env);
    servers.push(server);
    return server.start();
  };
  try {
    results.push(...(await benchmark.run({ startServer, say: console.error }, wanted)));
  } finally {
    for (const server of servers) await server.dispose();
  }
}
const asked = results.filter(({ name }) => wanted.has(name.replace(/:.*/, "")));
console.log(values.json ? JSON.stringify(asked, null, 2) : tableOf(asked));
