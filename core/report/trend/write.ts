import { writeOwnFiles } from '../own-files.js';
import { summaryPathFrom } from '../summary/links.js';
import { trendJson } from './json.js';
import { trendPage } from './page.js';
import type { Trend } from './trend.js';

const PAGE = 'trend-summary.html';
const JSON_FILE = 'trend.json';

/** Returns the paths of the page and the JSON. */
export function writeTrend(trend: Trend, out: string): Promise<string[]> {
  return writeOwnFiles(out, {
    [PAGE]: trendPage(trend, [[JSON_FILE, JSON_FILE]], ({ dir }) => summaryPathFrom(out, dir)),
    [JSON_FILE]: trendJson(trend),
  });
}
