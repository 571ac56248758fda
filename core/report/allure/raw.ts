import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Status } from 'allure-js-commons';
import { z } from 'zod';
import type { ScenarioResult } from '../results.js';

/** Marks the attachments that are made from results.json, so that a merge does not add them twice. */
export const OURS = 'recovery-attachment';

const ALLURE_FILE = /^[\da-f-]{36}-(result\.json|(recovery-)?attachment(\.\w+)?)$/;
/** The other labels name the host, the worker or a local path. */
const PUBLIC_LABEL = /^(epic|feature|story|owner|severity|layer|tag|framework|language)$/;
/** Playwright's own attachments quote local paths and source code. The timeline is drawn anew from results.json. */
const PLAYWRIGHTS = /^(_?error-context|_prompt|stdout|stderr|trace|recovery-timeline)\b/;

const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).default([]);

/** What may be published of a step. Its error may hold a value from the cluster, and its parameters a masked one. */
const step = z.object({
  name: z.string(),
  status: z.enum(Status).optional(),
  start: z.number().optional(),
  stop: z.number().optional(),
  attachments: listOf(z.object({ name: z.string(), source: z.string(), type: z.string().default('text/plain') })),
  get steps() {
    return z.array(step).optional();
  },
});

const raw = step.extend({
  testCaseId: z.string().optional(),
  labels: listOf(z.object({ name: z.string(), value: z.string() })).transform((labels) =>
    labels.filter(({ name }) => PUBLIC_LABEL.test(name)),
  ),
  links: listOf(z.object({ url: z.string(), name: z.string().optional(), type: z.string().optional() })).transform(
    (links) => links.filter(({ url }) => /^https?:\/\//.test(url)),
  ),
});

export type RawStep = z.infer<typeof step>;
/** A result as allure-playwright, or an earlier report, wrote it. */
export type RawResult = z.infer<typeof raw> & { dir: string; file: string };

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

/** Merged runs may each have one. */
export function rawResultOf({ id, startedAt = '' }: ScenarioResult, all: RawResult[]): RawResult | undefined {
  const distance = ({ start = 0 }: RawResult) => Math.abs(start - Date.parse(startedAt)) || 0;
  return all.filter(({ name }) => name.startsWith(`${id}: `)).sort((a, b) => distance(a) - distance(b))[0];
}

function attachmentsOf({ attachments, steps = [] }: RawStep): RawStep['attachments'] {
  return [...attachments, ...steps.flatMap(attachmentsOf)];
}

/** The files that a scenario's author attached, by name. */
export async function readAttachments(result: RawResult): Promise<Map<string, Buffer>> {
  const files = new Map<string, Buffer>();
  const wanted = attachmentsOf(result).filter(({ name, source }) => !source.includes(OURS) && !PLAYWRIGHTS.test(name));
  const present = wanted.length > 0 ? await allureFilesIn(result.dir) : [];
  for (const { source } of wanted)
    if (present.includes(source)) files.set(source, await readFile(join(result.dir, source)));
  return files;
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
