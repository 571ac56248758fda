import { stripVTControlCharacters } from 'node:util';
import { loggedUpdate } from '../logged-updates.js';

/** What is put before each line: by `oc logs --prefix`, by the journal, and by stern. */
const PREFIX =
  /^(?:\[[^\]\s]+\] |[A-Z][a-z]{2} [ \d]\d [\d:.]+ \S+ \S+: |[a-z][a-z0-9.]*-[a-z0-9.-]+ (?:(?!fatal |goroutine )[a-z][a-z0-9.-]* ){1,2})/;
/** The kubelet's stamp, and after it the stream that a log on the node names. */
const KUBELET_STAMP = /^\d{4}-\d\d-\d\dT\S+(?: |$)(?:std(?:out|err) [FP](?: |$))?/;
const KLOG_STAMP = /^[IWEF](\d\d)(\d\d) (\d\d:\d\d:\d\d)(\.\d{1,3})?/;
/** As the kubelet, zap, logrus and Go's own logger date a line. */
const FULL_STAMP =
  /^(?:time="|\{.{0,60}?"(?:ts|time|timestamp)": ?")?(\d{4})[-/](\d\d)[-/](\d\d)[T ](\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-]\d\d:?\d\d)?/;
const EPOCH_STAMP = /^(?:\{.{0,60}?"ts": ?)?(\d{10}\.\d+|1\.\d+e\+09)[,\t]/;
const DAY = 24 * 3_600_000;

/** A line's stamp lies within this many characters. */
export const STAMP_LENGTH = 120;

/** Without a terminal's colours, and the no-break spaces that a web page puts in what is pasted there. */
export const withoutFormatting = (text: string) => stripVTControlCharacters(text).replaceAll('\u00a0', ' ');
export const withoutPrefix = (line: string) => line.replace(PREFIX, '');
export const withoutKubeletStamp = (line: string) => line.replace(KUBELET_STAMP, '');
export const isDated = (line: string) => FULL_STAMP.test(line) || KLOG_STAMP.test(line) || EPOCH_STAMP.test(line);

/** The time of a line whose stamp gives a year. Containers run on UTC. */
export function fullTimeOf(line: string): number | undefined {
  const [, year, month, day, time, fraction = '', zone = 'Z'] = FULL_STAMP.exec(line) ?? [];
  if (time !== undefined) return Date.parse(`${year}-${month}-${day}T${time}${fraction}${zone}`) || undefined;
  return Math.round(Number(EPOCH_STAMP.exec(line)?.[1]) * 1000) || undefined;
}

/** klog gives no year, so it is the latest that does not put the line after the dump. */
export function klogTimeOf(line: string, takenAt: number): number | undefined {
  const [, month, day, time, fraction = ''] = KLOG_STAMP.exec(line) ?? [];
  if (time === undefined) return undefined;
  const year = new Date(takenAt + DAY).getUTCFullYear();
  const inYear = (each: number) => Date.parse(`${each}-${month}-${day}T${time}${fraction}Z`);
  return [inYear(year), inYear(year - 1)].find((at) => at <= takenAt + DAY);
}

/** What a controller's log holds, and that of `oc`, of a script or of an installer does not. */
const OF_CONTROLLER =
  /\b[Rr]econcil|(controller|leaderelection|informer)\w*\.go:|Event\(v1\.|"Event occurred"|\b[Cc]aches |Starting (Controller|workers)|Observed a panic|\b(panic|fatal error): |"(controller|logger)":|\toperator\./;

export function isControllerLine(line: string): boolean {
  return OF_CONTROLLER.test(line) || (line.includes('pdat') && loggedUpdate(line) !== undefined);
}
