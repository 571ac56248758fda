import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { plain } from '../base/text.js';
import { VERDICTS } from '../base/verdict.js';
import { InputError, messageOf } from '../base/errors.js';
import { HEALINGS, LAW_NAMES } from './grid/laws.js';
import { OUTPUT } from './output.js';
import { RESULTS_FORMAT, type Results } from './results.js';
import { MARKS, STATES } from './timeline/track.js';

const text = z.string();
const texts = z.array(text);
const ms = z.number();
const time = text.refine((value) => !Number.isNaN(Date.parse(value)), 'expected a date and time');
const verdict = z.enum(VERDICTS);
const total = z.int().min(1).max(10_000);
const measure = { measured: text.optional(), limit: text.optional() };
const name = z.looseObject({ id: text.min(1), title: text, bugs: z.array(z.union([z.number(), text])) });

const cluster = z.looseObject({
  name: text,
  version: text,
  platform: text,
  topology: text,
  lab: z.boolean(),
  id: text.optional(),
  standIns: texts.optional(),
  realOperators: texts.optional(),
  builds: texts.optional(),
});

const step = z.looseObject({
  kind: z.enum(['action', 'wait', 'cleanup']),
  title: text,
  outcome: z.enum(['done', 'failed', 'stopped']),
  start: ms,
  end: ms,
  command: text.optional(),
  departure: text.optional(),
  observed: text.optional(),
  pausedMs: ms.optional(),
  ...measure,
});

const timeline = z.looseObject({
  end: ms,
  phases: z.array(z.looseObject({ phase: text, at: ms })),
  rows: z.array(
    z.looseObject({
      section: text,
      label: text,
      subject: text.optional(),
      spans: z.array(z.tuple([ms, ms, z.enum(STATES), text])),
      marks: z.partialRecord(z.enum(MARKS), z.array(z.tuple([ms, ms, z.number()]))),
    }),
  ),
});

const scenario = name.extend({
  tags: texts.optional(),
  rounds: z.array(z.looseObject({ verdict, reason: text, durationMs: ms, recording: text.optional() })).optional(),
  verdict,
  reason: text,
  cleanup: z.enum(['clean', 'repaired', 'failed']),
  cleanupNotes: texts,
  findings: z.array(
    z.looseObject({ check: text, verdict, message: text, at: ms.optional(), proof: texts.optional(), ...measure }),
  ),
  warnings: texts,
  steps: z.array(step),
  recoveries: z.array(z.looseObject({ object: text, ms, limitMs: ms, pausedMs: ms.optional() })),
  evidence: z.array(z.looseObject({ name: text, text })),
  startedAt: time.optional(),
  durationMs: ms,
  timeline: timeline.optional(),
  object: text.optional(),
  disturbance: text.optional(),
  law: z.enum(LAW_NAMES).optional(),
  operator: text.optional(),
  role: z.enum(['owned', 'input']).optional(),
  why: texts.optional(),
  healing: z.enum(HEALINGS).optional(),
  cause: text.optional(),
  knownFailure: text.optional(),
  spec: text.optional(),
  recording: text.optional(),
});

const schema: z.ZodType<Results> = z.looseObject({
  format: z.literal(RESULTS_FORMAT),
  verdict,
  reason: text,
  cluster,
  suiteVersion: text,
  pace: text,
  startedAt: time,
  finishedAt: time,
  interrupted: z.boolean(),
  scenarios: z.array(scenario),
  leftOut: z.array(z.looseObject({ id: text, reason: text })),
  shard: z
    .looseObject({ index: total, total, of: z.array(name) })
    .refine((shard) => shard.index <= shard.total, 'its index is above its total')
    .optional(),
  parts: z
    .array(z.looseObject({ shard: total.optional(), cluster, verdict, reason: text, scenarios: texts }))
    .optional(),
  selection: z.looseObject({ total, of: z.array(name) }).optional(),
});

/** The results.json in an output folder. Fields that this version does not know are kept. */
export async function readResults(dir: string): Promise<Results> {
  const path = join(dir, OUTPUT.results);
  const refusal = (cause: string) => new InputError(plain(`${path} ${cause}`));
  const content = await readFile(path, 'utf8').catch((error: NodeJS.ErrnoException) => {
    const missing = error.code === 'ENOENT' || error.code === 'ENOTDIR';
    throw refusal(missing ? "does not exist. Name a run's output folder." : `cannot be read: ${error.message}`);
  });

  let json: unknown;
  try {
    json = JSON.parse(content.replace(/^\uFEFF/, ''));
  } catch (error) {
    throw refusal(`is cut short or is not JSON: ${messageOf(error)}`);
  }
  const format = z.object({ format: z.number() }).safeParse(json).data?.format ?? 0;
  if (format > RESULTS_FORMAT) {
    throw refusal(`has format ${format}, which is newer than this version's ${RESULTS_FORMAT}. Upgrade ocp-recovery.`);
  }
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw refusal(`is not a result of ocp-recovery: ${issue?.path.join('.') || 'its content'}: ${issue?.message}`);
}
