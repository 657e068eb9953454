import { performServerHandshake, type ServerHttp2Stream } from "node:http2";
import type { Socket } from "node:net";
import { join } from "node:path";
import {
  type Assignment,
  type CallInput,
  type CallName,
  calls,
  handlerFor,
  type StreamHandlers,
} from "@deskhand/protocol/link";
import * as z from "zod";
import { ignore, reasonOf } from "../shared/failures.ts";
import { EVENTS_STREAM } from "../shared/places.ts";
import { accept, readBody, reply, sessionOptions, widen } from "../shared/streams.ts";
import { deferred } from "../shared/waiting.ts";
import { type Attempt, beginAttempt } from "./attempt.ts";
import { createBrowser } from "./browser/browser.ts";
import { serveCheck } from "./check.ts";
import { createShells } from "./control/shell.ts";
import type { Desktop } from "./desktop/desktop.ts";
import { createFirefox } from "./desktop/firefox.ts";
import { serveLaunchers } from "./desktop/launchers.ts";
import { capture } from "./desktop/picture.ts";
import { toPng } from "./desktop/png.ts";
import { startDockerOnFirstUse } from "./docker/first-use.ts";
import { createBuilder } from "./environments/builder.ts";
import { keepCompileCache } from "./environments/compile-cache.ts";
import { serveExec } from "./exec.ts";
import { absolute, describe, failure, listFolder } from "./files/disk.ts";
import { serveBundle, serveFile, serveWatch } from "./files/streams.ts";
import { type Ground, layGround } from "./ground.ts";
import { createKeeper } from "./link/keeper.ts";
import { createPortFinder } from "./ports/ports.ts";
import { captureVideo } from "./recording/capture.ts";
import { createRecorder } from "./recording/recorder.ts";
import { createSpool } from "./recording/spool.ts";
import { type Spare, warmUp } from "./spare.ts";
import { createToolServer } from "./tools/server.ts";

/** The keeper answers `hello` itself. */
type WorkerCall = Exclude<CallName, "hello">;
type Handlers = { [Name in WorkerCall]: (input: CallInput<Name>) => unknown };

/** Answers the calls and streams that the keeper passes on. */
export function serveKeeper(socket: Socket, desktop: Desktop, home: string): void {
  const keeper = createKeeper();
  const browser = createBrowser(createFirefox(desktop.display, home), () => attempt?.directory ?? home);
  const serveShell = createShells();
  const findPorts = createPortFinder();
  const recorder = createRecorder(createSpool(join(home, ".local/state/deskhand/recording")), captureVideo);
  const surroundings = { home, desktop, browser, keeper, recorder, serveTools: createToolServer() };
  const assigned = deferred<Attempt>();
  let assignment: Assignment | undefined;
  let attempt: Attempt | undefined;
  let ground: Promise<Ground> | undefined;
  let spare: Spare | undefined;
  const place = () => attempt?.place ?? ground ?? assigned.promise.then((given) => given.place);
  serveLaunchers(browser.open);
  // A container that is started again has the link already.
  keepCompileCache(home).catch(ignore);
  startDockerOnFirstUse(async () => (await place()).environment);

  function assign(given: Assignment): void {
    if (assignment && assignment.taskId !== given.taskId) throw new Error("This sandbox already has another task.");
    if (assignment) return;
    assignment = given;
    try {
      if (given.environment) desktop.editor.holdBack();
      attempt = beginAttempt(given, surroundings, { ground, warm: spare?.agent });
      assigned.resolve(attempt);
    } catch (error) {
      keeper.emit({ type: "start_failed", reason: reasonOf(error) });
    }
  }

  function current(): Attempt {
    if (!attempt) throw new Error("This sandbox has not been given its task yet.");
    return attempt;
  }

  const folders = () => ({ home, directory: attempt?.directory ?? home });
  const answering = new Set<string>();

  /** Attachments may take a while, and the call is repeated meanwhile. */
  function answer(given: CallInput<"answer">): void {
    if (!attempt || answering.has(given.messageId)) return;
    const { files, questions } = attempt;
    answering.add(given.messageId);
    void files.fetchAttached(given.inputs ?? []).then((notes) => {
      answering.delete(given.messageId);
      questions.answer({ ...given, text: [given.text, ...notes].join("\n") });
    });
  }

  const handlers: Handlers = {
    heartbeat: () => ({ now: Date.now() }),
    assign,
    async ground(given) {
      if (assignment) throw new Error("This sandbox already has a task.");
      if (given.environment) desktop.editor.holdBack();
      ground ??= layGround(given, home, keeper);
      await ground;
    },
    async warm(given) {
      const laid = await ground;
      if (assignment || !laid) throw new Error("This sandbox is not a spare.");
      spare ??= warmUp(given, laid, surroundings);
      await spare.check();
    },
    prompt(prompt) {
      const { turns } = current();
      if (!turns) throw new Error("This sandbox runs no agent.");
      turns.prompt(prompt);
    },
    cancel: ({ promptId }) => attempt?.turns?.cancel(promptId),
    answer,
    listFiles: ({ path, ...paging }) => listFolder(absolute(folders(), path), paging),
    showFile: ({ path }) => describe(absolute(folders(), path)).catch(failure(path)),
    fetchInput: (input) => current().files.fetch(input),
    syncFiles: ({ paths }) => current().files.sync.chosen(paths),
    async save({ final }) {
      const [unsaved] = await Promise.all([current().save(final), final && recorder.finish()]);
      return { unsaved };
    },
    checkpoint: () => current().checkpoint(),
    hold: async () => ({ unsaved: await current().stillness.begin() }),
    release: ({ rewound }) => current().stillness.release(rewound),
    showTitle: ({ title }) => desktop.display.showTitle(title),
    ports: async () => ({ ports: await findPorts() }),
    runStartup: ({ script }) => current().runStartup(script),
  };

  async function call<Name extends WorkerCall>(name: Name, stream: ServerHttp2Stream): Promise<void> {
    const input = calls[name].input.safeParse(JSON.parse((await readBody(stream)).toString() || "{}"));
    if (input.error) return reply(stream, 400, { message: z.prettifyError(input.error) });
    reply(stream, 200, (await handlers[name](input.data as CallInput<Name>)) ?? {});
  }

  async function screenshot(stream: ServerHttp2Stream): Promise<void> {
    await desktop.display.up();
    const png = await toPng(await capture());
    if (accept(stream)) stream.resume().end(png);
  }

  const streamHandlers: StreamHandlers<"worker", ServerHttp2Stream> = {
    ...createBuilder(home, () => (assignment ? undefined : ground)),
    check: (stream) => serveCheck(stream, assignment ? undefined : ground),
    screenshot,
    exec: (stream) => serveExec(stream, place),
    terminal: (stream, { person }) => accept(stream) && serveShell(stream, person),
    control: (stream) => accept(stream) && recorder.pauseFor(() => current().control.serve(stream)),
    recording: (stream) => accept(stream) && recorder.serve(stream),
    readFile: (stream, { path, ...span }) => serveFile(stream, absolute(folders(), path), span),
    bundleFolder: (stream, { path }) => serveBundle(stream, absolute(folders(), path)),
    watchFiles: (stream) => serveWatch(stream, folders()),
  };

  async function route(stream: ServerHttp2Stream, url: URL): Promise<unknown> {
    const path = url.pathname;
    if (path === EVENTS_STREAM) return keeper.serveEvents(stream);
    const serve = handlerFor(streamHandlers, url);
    if (serve) return serve(stream);
    const name = path.replace("/calls/", "");
    if (Object.hasOwn(handlers, name)) return call(name as WorkerCall, stream);
    reply(stream, 404, { message: `This sandbox does not know ${path}.` });
  }

  const session = performServerHandshake(socket, sessionOptions);
  widen(session);
  session.on("stream", (stream, headers) => {
    stream.on("error", ignore);
    const url = new URL(headers[":path"] ?? "/", "http://desk");
    route(stream, url).catch((error) => reply(stream, 500, { message: reasonOf(error) }));
  });
  // Without the keeper, the container is about to end.
  session.on("error", ignore);
}
