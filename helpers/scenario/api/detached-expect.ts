import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Expect } from '@playwright/test';

let detached: Expect | undefined;

/**
 * A second instance of Playwright's `expect`, which knows of no running test. The first tells the reporters of each
 * value and each failure before we could redact them, and has no setting against that.
 */
export function detachedExpect(): Expect {
  if (detached) return detached;
  const require = createRequire(createRequire(import.meta.url).resolve('@playwright/test'));
  const file = join(dirname(require.resolve('playwright/package.json')), 'lib/matchers/expect.js');
  const first = require.cache[file];
  delete require.cache[file];
  try {
    detached = (require(file) as { expect: Expect }).expect;
    return detached;
  } finally {
    if (first) require.cache[file] = first;
    else delete require.cache[file];
  }
}
