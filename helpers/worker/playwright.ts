import { createRequire } from 'node:module';
import type * as Playwright from '@playwright/test';

/** Loads Playwright on first use. That takes half a second, which a script, a sweep and `list` can do without. */
export function playwright(): typeof Playwright {
  return createRequire(import.meta.url)('@playwright/test') as typeof Playwright;
}
