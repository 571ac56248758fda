import { randomUUID } from 'node:crypto';
import { rename, rm, writeFile } from 'node:fs/promises';

/** What the output folder holds. */
export const OUTPUT = {
  results: 'results.json',
  junit: 'junit_recovery.xml',
  /** Sippy finds it by the start of its name. */
  intervals: 'e2e-timelines_spyglass_ocp-recovery.json',
  /** OpenShift's CI finds it by the end of its name. */
  downtime: 'ocp-recovery-downtime-autodl.json',
  verification: 'verification.md',
  summary: 'recovery-summary.html',
  allure: 'index.html',
  allureHistory: 'allure-history.jsonl',
  allureResults: 'allure-results',
  recordings: 'recordings',
  steps: 'steps',
} as const;

/** A reader, or a kill, finds the old file or the whole new one. A link in its place is replaced, not followed. */
export async function replaceFile(path: string, content: Parameters<typeof writeFile>[1]): Promise<void> {
  const partial = `${path}.${randomUUID().slice(0, 8)}.partial`;
  try {
    await writeFile(partial, content);
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}
