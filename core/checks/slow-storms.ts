const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/**
 * A public storm cut a revision an hour, past 2,400. An install, an upgrade or a key rotation cuts a dozen within two
 * hours, for changing reasons, and then stops. Only five revisions are kept, so five must do if they came like clockwork.
 */
const ONE_INPUT = { lasting: 150 * MINUTE, revisions: 12, ifRegular: 5, slowest: 4 * HOUR };
/** The same input every few minutes. Events are kept for three hours, so more of it cannot be seen. */
const ONE_INPUT_OFTEN = { lasting: 30 * MINUTE, revisions: 20 };
/** Where the reasons differ or are unknown. */
const ANY_INPUT = { lasting: 12 * HOUR, revisions: 20, slowest: 75 * MINUTE };
/** In a regular run, the longest gap is at most this many times the shortest. */
const REGULAR = 1.5;
/** A storm is over after a pause of this many of its gaps, and of at least this long. */
const PAUSE = { gaps: 3, least: 30 * MINUTE };
const BLAMED = /\b(secret|configmap)(?:\/([\w.-]+)| "([\w.-]+?)-\d+" not found)/g;

export interface Cut {
  revision: number;
  at: number;
  reason: string | undefined;
}

export interface SlowStorm {
  revisions: number;
  from: number;
  to: number;
  /** The input that each of its revisions blames, as in "secret/name". */
  input: string | undefined;
  isOver: boolean;
}

function inputsIn(reason: string | undefined): string[] {
  return [...(reason ?? '').matchAll(BLAMED)].map(([, kind, name, missing]) => `${kind}/${name ?? missing}`);
}

/** The time per revision between each cut and the one before it. Both are newest first. */
function gapsOf(cuts: Cut[]): number[] {
  return cuts.slice(1).map((older, index) => {
    const newer = cuts[index] ?? older;
    return (newer.at - older.at) / (newer.revision - older.revision);
  });
}

function leading<T>(items: T[], holds: (item: T, index: number) => boolean): T[] {
  const end = items.findIndex((item, index) => !holds(item, index));
  return end === -1 ? items : items.slice(0, end);
}

function unbroken(cuts: Cut[], slowest: number): Cut[] {
  return cuts.slice(0, leading(gapsOf(cuts), (gap) => gap >= 0 && gap <= slowest).length + 1);
}

function measure(run: Cut[], input: string | undefined, now: number): SlowStorm {
  const [newest, oldest] = [run[0], run.at(-1)];
  const [from, to] = [oldest?.at ?? now, newest?.at ?? now];
  const revisions = (newest?.revision ?? 0) - (oldest?.revision ?? 0) + 1;
  const pause = Math.max(PAUSE.least, (PAUSE.gaps * (to - from)) / Math.max(1, revisions - 1));
  return { revisions, from, to, input, isOver: now - to > pause };
}

function stormOfInput(cuts: Cut[], input: string, now: number): SlowStorm | undefined {
  const blames = ({ reason }: Cut) => inputsIn(reason).includes(input);
  // Another input may change once in the midst of a storm, but not twice in a row.
  const stretch = leading(cuts, (cut, index) => blames(cut) || blames(cuts[index + 1] ?? cut));
  const run = unbroken(stretch.filter(blames), ONE_INPUT.slowest);
  const storm = measure(run, input, now);
  const lasting = storm.to - storm.from;
  const gaps = gapsOf(run);
  const isRegular = Math.max(...gaps) <= REGULAR * Math.min(...gaps);
  const isLong = lasting >= ONE_INPUT.lasting && run.length >= (isRegular ? ONE_INPUT.ifRegular : ONE_INPUT.revisions);
  const isOften = lasting >= ONE_INPUT_OFTEN.lasting && run.length >= ONE_INPUT_OFTEN.revisions;
  return isLong || isOften ? storm : undefined;
}

/** The storm in which one operator's latest revisions came, if they came in one. An upgrade explains its own. */
export function slowStormIn(all: Cut[], now: number, wasUpgrading: (at: number) => boolean): SlowStorm | undefined {
  const cuts = all.filter(({ at }) => !wasUpgrading(at)).sort((a, b) => b.revision - a.revision);
  const blamed = cuts.filter(({ reason }) => reason !== undefined);
  const suspects = new Set(blamed.slice(0, 2).flatMap(({ reason }) => inputsIn(reason)));
  const ofInputs = [...suspects].flatMap((input) => stormOfInput(blamed, input, now) ?? []);
  if (ofInputs.length > 0) return ofInputs.sort((a, b) => b.revisions - a.revisions)[0];
  const storm = measure(unbroken(cuts, ANY_INPUT.slowest), undefined, now);
  return storm.revisions >= ANY_INPUT.revisions && storm.to - storm.from >= ANY_INPUT.lasting ? storm : undefined;
}
