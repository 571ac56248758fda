import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { failing, notRun, passing, resultsOf } from './sample-results.js';

const [PASSED, FAILED] = [passing(), failing()];
const RELEASES = ['4.9', '4.18', '4.19', '4.20', '4.21'];
const PLATFORMS = ['AWS', 'Azure', 'BareMetal', 'GCP', 'VSphere'];
const OBJECTS = {
  'token-blank-loop': 'Secret openshift-kube-controller-manager/localhost-recovery-client-token',
  'csr-signer-delete': 'Secret openshift-kube-controller-manager/csr-signer',
  'leader-lease-delete': 'Lease kube-system/kube-controller-manager',
  'config-drift': 'ConfigMap openshift-kube-controller-manager/config',
};

/** A scenario's result: `P` passed, `F` failed, `B` blocked, `I` inconclusive, `N` not applicable, or a pass after so many seconds. */
export function resultOf(id, outcome) {
  const unrun = { B: 'blocked', I: 'inconclusive', N: 'not-applicable' }[outcome];
  if (unrun) return notRun(id, unrun);
  const ms = typeof outcome === 'number' ? Math.round(outcome * 1000) : 1100;
  const recoveries = [{ object: OBJECTS[id] ?? 'Secret a/b', ms, limitMs: 120_000 }];
  return { ...(outcome === 'F' ? FAILED : PASSED), id, recoveries };
}

/** The results of the night that is so many days after 1 March 2026. */
export function nightOf(night, scenarios, { release = '4.20', platform = 'AWS', ...more } = {}) {
  const start = Date.UTC(2026, 2, 1 + night, 2);
  const [startedAt, finishedAt] = [start, start + 3_600_000].map((ms) => new Date(ms).toISOString());
  const version = `${release}.0-0.nightly-${startedAt.slice(0, 10)}`;
  const cluster = { name: `ci-${night}`, version, platform, topology: 'HighlyAvailable', lab: false };
  return resultsOf(scenarios, { cluster, pace: 'cluster', startedAt, finishedAt, ...more });
}

export function save(dir, content) {
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, 'results.json'), typeof content === 'string' ? content : JSON.stringify(content));
}

function outcomeOf(id, variant, night, random) {
  const place = `${id} ${variant}`;
  if (place === 'csr-signer-delete 4.21 AWS' && night >= 34) return 'F';
  if (place === 'leader-lease-delete 4.20 GCP' && night >= 31) return night === 39 ? 110 : 100 + 20 * random();
  if (place === 'token-blank-loop 4.19 Azure' && night % 9 === 4) return 'F';
  if (place === 'config-drift 4.18 VSphere' && night >= 10 && night < 15) return 'F';
  if (place === 'config-drift 4.9 BareMetal') return 'F';
  if (variant === '4.21 BareMetal' && night % 10 === 3) return 'B';
  return (id === 'config-drift' ? 0.2 : 2) * (0.6 + 0.8 * random());
}

/** Generates 40 nights of each release on each platform, with one new failure, one slowdown and one flake in them. */
export function saveNightlies(root, releases = RELEASES, platforms = PLATFORMS) {
  let seed = 1;
  const random = () => (seed = (seed * 16_807) % 2_147_483_647) / 2_147_483_647;
  for (const release of releases) {
    for (const platform of platforms) {
      for (let night = 0; night < 40; night++) {
        const variant = `${release} ${platform}`;
        const scenarios = Object.keys(OBJECTS).map((id) => resultOf(id, outcomeOf(id, variant, night, random)));
        save(
          join(root, `${release}-${platform}`, `${night}/artifacts`),
          nightOf(night, scenarios, { release, platform }),
        );
      }
    }
  }
}
