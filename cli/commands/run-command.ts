import { stripVTControlCharacters } from 'node:util';
import { Stop } from '../../core/base/verdict.js';
import { pause } from '../../core/base/pause.js';
import type { Definition } from '../../core/engine/definition.js';
import { runRounds } from '../../helpers/worker/rounds.js';
import { serveOwner } from '../run/channel.js';
import type { Coordinator } from '../run/coordinator.js';
import type { Layout } from '../run/layout.js';
import { runScenarios, type PlaywrightProcess } from '../run/playwright.js';
import type { ScenarioChoice } from '../run/choice.js';
import { scenariosOfShard, type Shard } from '../run/shards.js';
import { Run, type RunOptions } from '../run/run.js';
import { aborted, after } from '../run/signals.js';
import type { Terminal } from '../run/terminal.js';

/** After a signal, how long the scenario in progress may take to hand in its result. */
const WORKER_GRACE = 9000;
/** And Playwright then, to pass the test's steps to Allure. */
const REPORTER_GRACE = 300;

async function supervise(runner: PlaywrightProcess, coordinator: Coordinator, signal: AbortSignal): Promise<string> {
  const wound = aborted(signal)
    .then(() => coordinator.idle())
    .then(() => pause(REPORTER_GRACE));
  await Promise.race([runner.exited, wound, aborted(after(signal, WORKER_GRACE))]);
  runner.kill();
  return runner.exited;
}

/** Returns what to say of a scenario that Playwright has left without a verdict. */
async function runSpecs(
  layout: Layout,
  specs: Definition[],
  coordinator: Coordinator,
  signal: AbortSignal,
): Promise<Stop> {
  const { address, close } = await serveOwner(() => Promise.resolve(coordinator));
  const output = await supervise(runScenarios(layout, specs, address), coordinator, signal);
  close();
  const lastWords = stripVTControlCharacters(output).slice(-2000).trim();
  return new Stop('inconclusive', `Playwright ended before this scenario did.\n${lastWords}`);
}

/** Each script alone, and the specs between them together, in running order. */
function batchesOf(definitions: Definition[]): Definition[][] {
  const batches: Definition[][] = [];
  for (const definition of definitions) {
    const last = batches.at(-1);
    if (last && !last[0]?.script && !definition.script) last.push(definition);
    else batches.push([definition]);
  }
  return batches;
}

export async function run(
  options: RunOptions & Pick<Layout, 'folders'> & { shard?: Shard | undefined },
  { initial, narrow }: ScenarioChoice,
  terminal: Terminal,
  signal: AbortSignal,
): Promise<number> {
  const owned = new Run(options, terminal, signal);
  const layout = { out: options.out, scratch: owned.scratch, folders: options.folders };
  let { chosen, leftOut } = initial;
  let ours: Definition[] | undefined;
  let trouble: unknown;
  try {
    if (narrow) ({ chosen, leftOut } = await narrow(await owned.reach(chosen)));
    ours = options.shard ? scenariosOfShard(chosen, options.shard) : chosen;
    const coordinator = await owned.open(ours);
    coordinator.announceRefusals();
    for (const batch of batchesOf(ours)) {
      const due = batch.filter(({ id }) => !coordinator.results.has(id));
      const [first] = due;
      if (!first || signal.aborted) continue;
      // A script brings no code into this process, so it needs no worker, whose start costs more than most scripts do.
      if (first.script) await runRounds(coordinator, first);
      else trouble = await runSpecs(layout, due, coordinator, signal);
    }
  } catch (error) {
    trouble = error;
  }
  const shard = options.shard && { ...options.shard, of: chosen.map(({ id, title, bugs }) => ({ id, title, bugs })) };
  return owned.close(ours ?? chosen, { leftOut, shard }, trouble);
}
