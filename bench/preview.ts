import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { findChromium } from "../e2e/testing/chromium.ts";
import { linkTo, startApp } from "../e2e/testing/previews.ts";
import { type Benchmark, compare } from "./results.ts";

const ROUNDS = 3;
const LOADS = 8;
/** A browser that has just started is still busy with itself. */
const WARM_UP = 4;

/** The page times its own load, reports it, and loads again. `/times` answers when a browser has done all its loads. */
const APP = `import { createServer } from "node:http";
const imports = Array.from({ length: 200 }, (_, n) => 'import "/module/' + n + '.js";').join("");
const page = '<!doctype html><link rel="icon" href="data:,"><script type="module">' + imports +
  'if (await (await fetch("/took/" + performance.now())).json()) location.reload();</script>';
let times = [];
let waiting;
createServer(({ url }, response) => {
  const [, kind, value] = url.split("/");
  const send = (type, body) => response.setHeader("content-type", type).setHeader("cache-control", "no-store").end(body);
  if (kind === "module") send("text/javascript", "export default " + JSON.stringify(value.padEnd(1000)));
  else if (kind === "took") send("application/json", String(times.push(Number(value)) < ${WARM_UP + LOADS}));
  else if (kind === "times") waiting = response;
  else send("text/html", page);
  if (!waiting || times.length < ${WARM_UP + LOADS}) return;
  waiting.end(JSON.stringify(times.slice(${WARM_UP})));
  [times, waiting] = [[], undefined];
}).listen(3000, "127.0.0.1");`;

const TIMES = "curl -sSf --max-time 300 localhost:3000/times";

export const preview: Benchmark = {
  names: ["preview-latency"],
  async run({ startServer, say }) {
    say(`preview: ${ROUNDS} rounds of ${LOADS} loads, through a preview and inside the sandbox`);
    const server = await startServer();
    const task = await startApp(server, { "app.mjs": APP }, "node app.mjs &");
    await task.settled();
    const { executablePath = "chromium", args } = findChromium();
    const flags = ["--headless", "--no-sandbox", "--no-proxy-server", ...args];

    async function outside(): Promise<string> {
      const own = [`--user-data-dir=${join(server.folder, "chromium")}`, await linkTo(task, 3000)];
      const env = { PATH: process.env.PATH, HOME: server.folder };
      const browser = spawn(executablePath, [...flags, ...own], { env, stdio: "ignore" });
      const ended = once(browser, "exit");
      return task.sh(TIMES).finally(() => browser.kill() && ended);
    }
    const inside = () =>
      task.sh(`chromium ${flags.join(" ")} --user-data-dir=/tmp/chromium http://localhost:3000 > /dev/null 2>&1 &
        times=$(${TIMES}) && kill $! && { wait; echo "$times"; }`);

    const [ours, theirs]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      ours.push(...JSON.parse(await outside()));
      theirs.push(...JSON.parse(await inside()));
    }
    return [compare("preview-latency", "ms", ours, theirs, "at most 1.5")];
  },
};
