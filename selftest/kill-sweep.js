// `npm run test:kill`: SIGKILL after every write of every reversible scenario, or of those named. CI runs a sample.
import { killAfterWrite, plantBystanders, reversibleScenarios } from './support/kill-sweep.js';
import { testLab } from './support/test-lab.js';

/** Most of each round is waiting, so several labs share the work. */
const LABS = 3;

const ids = process.argv.length > 2 ? process.argv.slice(2) : await reversibleScenarios();
const sweeps = ids.map((id) => ({ id, next: 1, isDone: false }));
let kills = 0;

async function work() {
  const lab = await testLab();
  try {
    await plantBystanders(lab);
    for (let sweep; (sweep = sweeps.find(({ isDone }) => !isDone));) {
      const n = sweep.next++;
      const fatal = await killAfterWrite(lab, sweep.id, n);
      if (fatal) console.log(`${++kills}. ${sweep.id}, write ${n}: restored after ${fatal}`);
      else sweep.isDone = true;
    }
  } finally {
    await lab.stop();
  }
}

await Promise.all(Array.from({ length: LABS }, work));
console.log(`${kills} passed, 0 failed`);
