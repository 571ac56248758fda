import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { defineConfig } from '@playwright/test';
import { BUILT_IN, currentLayout, SPEC_FILE } from './cli/run/layout.js';

const { out, scratch, folders, isOwned } = currentLayout();
const isCompiled = new URL(import.meta.url).pathname.endsWith('.js');
const allure = createRequire(import.meta.url).resolve('allure-playwright');
const places = [BUILT_IN, ...folders.filter((folder) => !folders.some((other) => folder.startsWith(join(other, '/'))))];
const onlyFile = (file: string) => new RegExp(`^${file.replace(/\W/g, '\\$&')}$`);
// `npx playwright test` runs what a plain `ocp-recovery run` does.
const otherSuites = isOwned ? [] : [/@suite-(operators|nodes)( |$)/];
const sources = places.map((place) =>
  SPEC_FILE.test(place) ? { testDir: dirname(place), testMatch: onlyFile(place) } : { testDir: place },
);

export default defineConfig({
  globalSetup: `./cli/run/global-setup.${isCompiled ? 'js' : 'ts'}`,
  // Two disturbances at once would spoil each other's verdict, and a second try would hide a race.
  workers: 1,
  retries: 0,
  // Each scenario keeps its own limit, and ends with a verdict and a cleanup when it is reached.
  timeout: 0,
  // In CI, Playwright would otherwise run git, and fetch the base of a pull request.
  captureGitInfo: { commit: false, diff: false },
  testMatch: SPEC_FILE,
  // Once compiled, our own files need no pass through Babel, which would take seconds in each run.
  build: { external: isCompiled ? [join(dirname(BUILT_IN), '**')] : [] },
  outputDir: join(scratch, 'results'),
  reporter: [['dot'], [allure, { resultsDir: join(isOwned ? scratch : out, 'allure-results'), detail: false }]],
  // With one worker, projects run in this order.
  projects: [
    ...sources.map((source) => ({
      name: 'reversible',
      ...source,
      grepInvert: [/@(irreversible|hazard)( |$)/, ...otherSuites],
    })),
    ...sources.map((source) => ({
      name: 'irreversible',
      ...source,
      grep: /@irreversible( |$)/,
      grepInvert: [/@hazard( |$)/, ...otherSuites],
    })),
    ...sources.map((source) => ({ name: 'hazard', ...source, grep: /@hazard( |$)/, grepInvert: otherSuites })),
  ],
});
