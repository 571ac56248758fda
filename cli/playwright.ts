import { fileURLToPath } from 'node:url';
import type { PlaywrightTestConfig } from '@playwright/test';
import { PROJECT, SPEC_FILE, type ProjectOptions } from './run/layout.js';

export type RecoveryOptions = ProjectOptions & {
  /** The folder of your scenarios, relative to the Playwright config. It holds no other tests. */
  testDir: string;
};

/** Adds a project named "recovery" to a Playwright config, so that scenarios run beside its tests and under its reporters. */
export function withRecovery<Config extends PlaywrightTestConfig>(
  config: Config,
  { testDir, ...options }: RecoveryOptions,
): Config {
  const folder = testDir.replace(/^(\.\.?\/)+|\/$/g, '');
  if (!folder || /^\.\.?$/.test(folder)) throw new Error('withRecovery needs a testDir that holds only scenarios.');
  const others = (config.projects ?? [{}]).map((project) => ({
    ...project,
    testIgnore: [project.testIgnore ?? config.testIgnore ?? [], `**/${folder}/**`].flat(),
  }));
  const recovery = {
    name: PROJECT,
    testDir,
    testMatch: SPEC_FILE,
    testIgnore: [],
    // Two disturbances at once would spoil each other's verdict, and a second try would hide a race.
    workers: 1,
    fullyParallel: false,
    retries: 0,
    repeatEach: 1,
    // Each scenario keeps its own limit, and ends with a verdict and a cleanup when it is reached.
    timeout: 0,
    metadata: { ocpRecovery: options },
  };
  const setup = fileURLToPath(new URL('./run/global-setup.js', import.meta.url));
  return { ...config, globalSetup: [config.globalSetup ?? [], setup].flat(), projects: [...others, recovery] };
}
