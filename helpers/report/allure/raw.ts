import { readdir, readFile, rm } from 'node:fs/promises';
import { extname, join } from 'node:path';
import type { Label, Link } from 'allure-js-commons';
import { z } from 'zod';
import { plain } from '../../base/text.js';
import type { ScenarioResult } from '../results.js';

/** Marks the attachments that are made from results.json, so that a second pass does not carry them over as well. */
export const OURS = 'recovery-attachment';

const ALLURE_FILE = /^[\da-f-]{36}-(result\.json|container\.json|globals\.json|(recovery-)?attachment(\.\w+)?)$/;
/** The other labels name the host, the worker or a local path. */
const KEPT_LABELS = new Set(['epic', 'feature', 'story', 'owner', 'severity', 'layer', 'tag', 'framework', 'language']);
/** Playwright's own attachments quote local paths and source code. */
const PLAYWRIGHTS = /^(_?error-context|_prompt|stdout|stderr|trace)\b/;

const attachment = z.object({ name: z.string(), source: z.string(), type: z.string().default('text/plain') });
const step = z.object({
  attachments: z.array(attachment).default([]),
  get steps() {
    return z.array(step).optional();
  },
});
const raw = z.object({
  name: z.string(),
  testCaseId: z.string().optional(),
  start: z.number().default(0),
  labels: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
  links: z.array(z.object({ url: z.string(), name: z.string().optional(), type: z.string().optional() })).default([]),
  attachments: z.array(attachment).default([]),
  steps: z.array(step).optional(),
});

export type RawResult = z.infer<typeof raw> & { dir: string; file: string };

/** What a scenario's author added through Playwright or Allure, and results.json does not hold. */
export interface Extras {
  labels: Label[];
  links: Link[];
  files: { name: string; type: string; extension: string; content: Buffer }[];
}

async function allureFilesIn(dir: string): Promise<string[]> {
  const entries = await readdir(dir, { withFileTypes: true }).catch(() => []);
  return entries.filter((entry) => entry.isFile() && ALLURE_FILE.test(entry.name)).map(({ name }) => name);
}

/** A result that a kill cut short is passed over: results.json has all that matters. */
export async function readRawResults(dirs: string[]): Promise<RawResult[]> {
  const found: RawResult[] = [];
  for (const dir of dirs) {
    for (const name of (await allureFilesIn(dir)).filter((file) => file.endsWith('-result.json'))) {
      const json: unknown = await readFile(join(dir, name), 'utf8')
        .then(JSON.parse)
        .catch(() => undefined);
      const { data } = raw.safeParse(json);
      if (data) found.push({ ...data, dir, file: name });
    }
  }
  return found;
}

function attachmentsOf({ attachments, steps = [] }: z.infer<typeof step>): z.infer<typeof attachment>[] {
  return [...attachments, ...steps.flatMap(attachmentsOf)];
}

export async function extrasOf(scenario: ScenarioResult, all: RawResult[]): Promise<Extras> {
  const distance = ({ start }: RawResult) => Math.abs(start - Date.parse(scenario.startedAt ?? '')) || 0;
  const [result] = all
    .filter(({ name }) => name.startsWith(`${scenario.id}: `))
    .sort((a, b) => distance(a) - distance(b));
  if (!result) return { labels: [], links: [], files: [] };

  const present = await allureFilesIn(result.dir);
  const wanted = attachmentsOf(result).filter(
    ({ name, source }) => present.includes(source) && !source.includes(OURS) && !PLAYWRIGHTS.test(name),
  );
  const files = wanted.map(async ({ name, type, source }) => ({
    name: plain(name),
    type,
    extension: extname(source),
    content: await readFile(join(result.dir, source)),
  }));
  return {
    labels: result.labels.filter(({ name }) => KEPT_LABELS.has(name)),
    links: result.links.filter(({ url }) => /^https?:\/\//.test(url)),
    files: await Promise.all(files),
  };
}

/** We give our results an id of our own, and Playwright's result for a scenario has that scenario's tag. */
function isOurs({ testCaseId, name, labels }: RawResult): boolean {
  const tag = `id-${name.split(': ', 1)[0]}`;
  return testCaseId?.startsWith('ocp-recovery/') || labels.some((label) => label.name === 'tag' && label.value === tag);
}

/** Removes our results and their attachments. Other tools may keep theirs in the same folder. */
export async function removeAllureFiles(dir: string): Promise<void> {
  const results = (await readRawResults([dir])).filter(isOurs);
  const named = new Set(
    results.flatMap((result) => [result.file, ...attachmentsOf(result).map(({ source }) => source)]),
  );
  const ours = (await allureFilesIn(dir)).filter((name) => named.has(name) || name.includes(OURS));
  await Promise.all(ours.map((name) => rm(join(dir, name), { force: true })));
}
