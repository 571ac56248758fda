// `npm run test:kill`: SIGKILL after every write of every reversible scenario, or of those named. CI runs a sample.
import { killAfterWrite, plantBystanders, reversibleScenarios, SERIES } from './support/kill-sweep.js';
import { testLab } from './support/test-lab.js';

/** Most of each round is waiting, so several labs share the work. */
const LABS = 3;
/** A round can cut ten revisions. After many on one lab, the closing `check` would rightly see a storm. */
const ROUNDS_PER_LAB = 4;

const ids = process.argv.length > 2 ? process.argv.slice(2) : await reversibleScenarios();
const sweeps = ids.flatMap((id) => SERIES.map((series) => ({ id, series, next: 1, isDone: false })));
let [passed, failed] = [0, 0];

/** Stops early at a round that fails, since that may have spoiled the lab. */
async function sweepOn(lab) {
  await plantBystanders(lab);
  for (let round = 0; round < ROUNDS_PER_LAB; round++) {
    const sweep = sweeps.find(({ isDone }) => !isDone);
    if (!sweep) return;
    const { id, series } = sweep;
    const n = sweep.next++;
    try {
      const fatal = await killAfterWrite(lab, id, n, series);
      if (fatal) console.log(`${++passed}. ${id}, ${series} ${n}: restored after ${fatal}`);
      else sweep.isDone = true;
    } catch (error) {
      failed++;
      sweep.isDone = true;
      return console.error(`FAILED ${id}, ${series} ${n}; its later ones are not tried.`, error);
    }
  }
}

async function work() {
  while (sweeps.some(({ isDone }) => !isDone)) {
    const lab = await testLab();
    await sweepOn(lab).finally(() => lab.stop());
  }
}

await Promise.all(Array.from({ length: LABS }, work));
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
