// `npm run bench -- [ROW ...]`: measures each row beside its baseline. docs/performance.md has the method.
import { mkdirSync, writeFileSync } from 'node:fs';
import { needs } from '../selftest/support/needs.js';
import { testLab } from '../selftest/support/test-lab.js';
import { measureCheck } from './check.js';
import { measureLatency, measureTransients } from './detection.js';
import { measureDump } from './dump.js';
import { measureGateway } from './gateway.js';
import { measureLabStart } from './lab-start.js';
import { measureLiveCheck } from './live-check.js';
import { measureIdleRequests } from './idle-requests.js';
import { measureMemory } from './memory.js';
import { whyNoRelease } from './released.js';
import { measureScriptCpu } from './script-cpu.js';
import { measureSweepRequests } from './sweep-requests.js';
import { measureSweep } from './sweep.js';

const TARGETS = {
  transients: ['all 200', (value) => value === 200],
  gatewayTime: ['1.3 times or less', (value, baseline) => value <= baseline * 1.3],
  verdictLatency: ['1/20 or less', (value, baseline) => value <= baseline / 20],
  idleRequests: ['1/20 or less', (value, baseline) => value <= baseline / 20],
  withSamplers: ['1/2 or less', (value, baseline) => value <= baseline / 2],
  labStart: ['3 times or less', (value, baseline) => value <= baseline * 3],
  checkTime: ['2 times or less', (value, baseline) => value <= baseline * 2],
  checkGrowth: ['12 times or less', (value, baseline) => value <= baseline * 12],
  recordMemory: ['1.5 times or less, under 300', (value, baseline) => value <= baseline * 1.5 && value < 300],
  dumpTime: ['2 times or less', (value, baseline) => value <= baseline * 2],
  dumpMemory: ['under 400', (value) => value < 400],
  dumpGrowth: ['12 times or less', (value, baseline) => value <= baseline * 12],
  liveMemory: ['under 400', (value) => value < 400],
  sweepTime: ['1/4 or less', (value, baseline) => value <= baseline / 4],
  caseRequests: ['40 or less', (value) => value <= 40],
  scriptCpu: ['1/2 or less', (value, baseline) => value <= baseline / 2],
};

/** Each gets a new lab, so that none measures what another left behind. */
const onLab = (measure) => async () => {
  const lab = await testLab();
  return measure(lab).finally(() => lab.stop());
};

const MEASUREMENTS = [
  [['transients'], onLab(measureTransients)],
  [['gatewayTime'], onLab(measureGateway)],
  [['verdictLatency'], onLab(measureLatency)],
  [['idleRequests', 'withSamplers'], onLab(measureIdleRequests)],
  [['labStart'], measureLabStart],
  [['checkTime', 'checkGrowth'], onLab(measureCheck)],
  [['recordMemory'], onLab(measureMemory)],
  [['dumpTime', 'dumpMemory', 'dumpGrowth'], measureDump],
  [['liveMemory'], onLab(measureLiveCheck)],
  [['sweepTime'], measureSweep],
  [['caseRequests'], onLab(measureSweepRequests)],
  [['scriptCpu'], onLab(measureScriptCpu)],
];
const WITH_OC = ['transients', 'gatewayTime', 'scriptCpu'];
const WITH_RELEASE = ['caseRequests', 'scriptCpu'];

const wanted = process.argv.slice(2);
const isWanted = (names) => wanted.length === 0 || names.some((name) => wanted.includes(name));
const unknown = wanted.find((row) => !(row in TARGETS));
const problem = unknown
  ? `there is no row ${unknown}; the rows are ${Object.keys(TARGETS).join(', ')}`
  : isWanted(WITH_OC) && needs('oc', 'jq').skip;
if (problem) {
  console.error(`Cannot run the benchmark: ${problem}.`);
  process.exit(2);
}

const rows = {};
const round = (number) => Number(number.toPrecision(3));
for (const [names, measure] of MEASUREMENTS) {
  if (!isWanted(names)) continue;
  if (whyNoRelease && WITH_RELEASE.includes(names[0])) {
    console.log(`${names[0].padEnd(15)} skipped: ${whyNoRelease}`);
    continue;
  }
  for (const [name, { value, baseline }] of Object.entries(await measure())) {
    const [target, holds] = TARGETS[name];
    rows[name] = { value: round(value), baseline: round(baseline) };
    console.log(
      `${name.padEnd(15)} ${round(value)} against ${round(baseline)}; target ${target}: ${holds(value, baseline) ? 'holds' : 'MISSED'}`,
    );
  }
}
mkdirSync('reports', { recursive: true });
writeFileSync('reports/bench.json', `${JSON.stringify(rows, null, 2)}\n`);
