import { readFile, writeFile } from 'node:fs/promises';
import { z } from 'zod';
import { replaceFile } from '../output.js';

export const HISTORY_LIMIT = 30;

const point = z.looseObject({
  uuid: z.string(),
  timestamp: z.number(),
  testResults: z.record(z.string(), z.looseObject({})),
  /** Ours: when the run started. */
  run: z.string().optional(),
});
type Point = z.infer<typeof point>;

/** Allure gives up at a damaged line, and a lost point of history is not worth a lost report. */
async function readPoints(path: string): Promise<Point[]> {
  const text = await readFile(path, 'utf8').catch(() => '');
  return text.split('\n').flatMap((line) => {
    try {
      return [point.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}

function linesOf(points: Point[]): string {
  return points
    .slice(-HISTORY_LIMIT)
    .map((one) => `${JSON.stringify(one)}\n`)
    .join('');
}

/** Gives Allure a copy to work on. A run that is reported again must not become its own history. */
export async function stageHistory(kept: string, copy: string, run: string): Promise<void> {
  await writeFile(copy, linesOf((await readPoints(kept)).filter((one) => one.run !== run)));
}

export async function saveHistory(kept: string, copy: string, run: string): Promise<void> {
  await replaceFile(kept, linesOf((await readPoints(copy)).map((one) => ({ run, ...one }))));
}
