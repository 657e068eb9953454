import { draw, isLive, now, say } from "./display.js";
import { secondsLeft } from "./estimate.js";
import { board, duration, stateOf, timeLeft } from "./wording.js";

/** The steps of a first start. The usual seconds are from two cores, with package mirrors close by. */
const STEPS = {
  npm: { title: "Installing npm packages", phase: 1, usual: 40 },
  engine: { title: "Getting the Docker engine ready", phase: 2, usual: 15 },
  build: { title: "Building Deskhand", phase: 3, usual: 50 },
  postgres: { title: "Installing Postgres", phase: 3, usual: 15 },
  image: { title: "Building the desktop image", phase: 3, usual: 200 },
  probe: { title: "Trying Docker inside a sandbox", phase: 4, usual: 3 },
};
/** @typedef {keyof typeof STEPS} StepName */
/** @typedef {((line: string) => void) & { begin(title: string): { note(text: string): void, end(): void } }} StepReport */

/** @param {{ isCheckout: boolean, hasCluster: boolean, hasDatabase: boolean }} start */
export function stepsOf({ isCheckout, hasCluster, hasDatabase }) {
  const [npm, engine, postgres] = [isCheckout, !hasCluster, !hasDatabase];
  const needed = { npm, engine, build: npm, postgres, image: engine, probe: true };
  return /** @type {StepName[]} */ (Object.keys(STEPS)).filter((name) => needed[name]);
}

/** What ends sooner than this is not worth a line. */
const NOTICED_SECONDS = 2;
/** How long a log may go without a line. */
const REMINDER_SECONDS = 60;

/**
 * Shows how far set-up is. Until `number` is called, it names only the work that keeps a person waiting.
 * @param {StepName[]} names
 * @param {{ log(text: string): void, explain(error: unknown): void }} ears For all that tools print, and for a step's
 *   failure as soon as it happens, since the steps beside it go on.
 */
export function createSteps(names, { log, explain }) {
  /** @type {Map<StepName, import("./wording.js").Step>} */
  const byName = new Map(
    names.map((name, at) => {
      const label = `[${at + 1}/${names.length}] ${STEPS[name].title}`;
      return [name, { ...STEPS[name], label, activities: new Set() }];
    }),
  );
  const steps = [...byName.values()];
  /** @type {Set<unknown>} What has had its lasting line. */
  const told = new Set();
  let toldAt = now();
  let [isNumbered, isClosed] = [false, false];

  const activities = () => steps.flatMap((step) => [...step.activities]);
  const left = () => secondsLeft(steps, now());
  const untold = () => steps.filter((step) => !told.has(step));

  /** @param {unknown} about @param {string} line */
  function tellOnce(about, line) {
    if (told.has(about)) return;
    told.add(about);
    toldAt = now();
    say(line);
  }

  function showSlowWork() {
    const slow = activities().filter(({ started }) => now() - started >= NOTICED_SECONDS);
    if (isLive) draw(slow.map(({ title, started }) => `${title}… ${duration(now() - started)}`));
    else for (const activity of slow) tellOnce(activity, `${activity.title}…`);
  }

  function showBoard() {
    for (const step of untold()) {
      if (step.ended === undefined) break;
      tellOnce(step, stateOf(step, now()));
    }
    const time = now();
    const spent = time - Math.min(time, ...steps.flatMap(({ started }) => started ?? []));
    draw(untold().length > 0 ? board(untold(), { now: time, spent, left: left() }) : []);
  }

  function showLines() {
    for (const step of untold()) {
      if (step.ended !== undefined) tellOnce(step, stateOf(step, now()));
      else if (now() - (step.started ?? now()) >= 1) tellOnce(step.label, `${step.label}… (${timeLeft(left())})`);
    }
    const titles = activities().map(({ title }) => title);
    if (now() - toldAt >= REMINDER_SECONDS)
      tellOnce({}, `      ${titles.join(", ") || "Working"}… (${timeLeft(left())})`);
  }

  function show() {
    if (!isClosed) (isNumbered ? (isLive ? showBoard : showLines) : showSlowWork)();
  }
  const ticking = setInterval(show, 250).unref();

  return {
    /** Call once it is known that the wait will be long. */
    number() {
      isNumbered = true;
    },
    /** For a step that has less to do than on a new machine. @param {StepName} name @param {number} usual */
    expect(name, usual) {
      Object.assign(byName.get(name) ?? {}, { usual });
    },
    /** For a step that another process ran, and showed. @param {StepName} name @param {number} seconds */
    took(name, seconds) {
      told.add(Object.assign(byName.get(name) ?? {}, { started: now() - seconds, ended: now() }));
    },
    /**
     * @template T
     * @param {StepName} name
     * @param {(report: StepReport) => Promise<T>} work
     */
    async run(name, work) {
      const step = byName.get(name);
      if (!step) throw new Error(`This set-up has no step "${name}"`);
      /** @param {string} title */
      const begin = (title) => {
        const activity = { title, started: now() };
        // As when the engine is started again, long after set-up.
        if (isClosed) say(`${title}…`);
        step.activities.add(activity);
        log(`\n--- ${title}\n`);
        return { note: log, end: () => void step.activities.delete(activity) };
      };
      step.started = now();
      const report = Object.assign((/** @type {string} */ line) => say(line), { begin });
      try {
        const result = await work(report);
        step.ended = now();
        show();
        return result;
      } catch (error) {
        step.outcome = steps.some(({ outcome }) => outcome) ? "not finished" : "failed";
        step.ended = now();
        show();
        explain(error);
        throw error;
      }
    },
    close() {
      clearInterval(ticking);
      isClosed = true;
      const ended = isNumbered ? untold().filter((step) => step.ended !== undefined) : [];
      draw(
        [],
        ended.map((step) => stateOf(step, now())),
      );
    },
  };
}
