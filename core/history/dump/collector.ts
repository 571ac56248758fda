import { decodeText } from '../../base/decode.js';
import { InputError, messageOf } from '../../base/errors.js';
import type { KubeObject } from '../../kube/types.js';
import { contentOf, type UnpackedContent } from '../bytes/content.js';
import { BudgetError, LIMITS, LimitError, type Budget } from '../limits.js';
import { eachLine } from '../lines.js';
import { isRecording } from '../recording/reader.js';
import type { Scrubber } from '../scrubber.js';
import { archiveReaderFor } from './archives.js';
import type { UnreadablePath, DumpFile } from './files.js';
import { Gather, type DumpLayout } from './gather.js';
import { isWithin } from './grouping.js';
import { withoutIdleEvents } from './idle-events.js';
import { keptOf } from './keep.js';
import { folderOf, layoutRootOf, roleOf, type LogPlace, type Role } from './layout.js';
import { withoutFormatting } from './log-lines.js';
import { LogExcerpt } from './logs.js';
import { readObjectFile, readOperatorTable, type ObjectFile } from './object-file.js';
import { PastedLog } from './pasted-log.js';
import {
  formatOf,
  isNamedAsDocument,
  isNamedAsArchive,
  isNamedForOperators,
  seemsNeeded,
  type Format,
} from './sniff.js';

const TIME = /^\W*(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)[.\d]* ?(Z|[+-]\d\d):?(\d\d)?/gm;
/** Archives that a CI job keeps for other tools, and often cuts short. */
const FOREIGN_ARCHIVE = /(prometheus|audit|ovnk?[_-]|core[.-]dumps|sosreport)[^/]*$/;

const ADVICE = 'Run oc get with -o yaml instead';

/** Bytes in which a document names its kind, or shows that it has none. */
const SHORTEST_HEAD = 128;

/** A file that was not read whole. One that is `needed` makes the verdict incomplete. */
export interface ReadProblem {
  path: string;
  message: string;
  needed: boolean;
  /** No layout speaks for the file, so we have only guessed what it is. */
  isLoose?: boolean;
  /** If it is about one namespace, or one container's log, it matters only if that does. */
  namespace?: string | undefined;
  log?: LogPlace | undefined;
}

function describe(name: string, error: unknown): string {
  if (error instanceof InputError) return error.message;
  if (error instanceof LimitError) return `${name}: ${error.message}.`;
  return `${name}: truncated or unreadable (${messageOf(error)}).`;
}

/** Reads the files of a dump once, in any order, and keeps what the checks need. */
export class Collector {
  readonly parts: Gather[] = [];
  readonly problems: ReadProblem[] = [];
  readonly timestamps: { root: string; archives: string[]; at: number }[] = [];
  /** Whether anything came from a cluster at all, of use or not. */
  sawCluster = false;
  /** The folders that hold a known layout. */
  private readonly layoutRoots = new Set<string>();
  private readonly byRoot = new Map<string, Gather>();

  constructor(
    private readonly scrubber: Scrubber,
    private readonly budget: Budget,
    private readonly moreGroups: string[],
  ) {}

  async readAll(files: AsyncIterable<DumpFile | UnreadablePath>): Promise<void> {
    for await (const file of files) {
      if ('error' in file) this.noteUnreadable(file);
      else await this.readFile(file);
    }
  }

  /** The one file that the user gave, which has to hold something. */
  async readSole(file: DumpFile, content: UnpackedContent): Promise<void> {
    const role: Role = { is: 'loose', root: '' };
    await this.guarded(file, role, () => this.readContent(file, role, content));
  }

  /**
   * Whether a file that no layout names lies in a folder of a known layout, as nodes' own files do. Beside a gather's
   * folders, users put files of their own. An archive may bring such a file before the layout shows, so ask at the end too.
   */
  isLeftOut(path: string): boolean {
    const folder = folderOf(path);
    return (
      [...this.layoutRoots].some((root) => folder !== root && isWithin(folder, root)) && !isNamedForOperators(path)
    );
  }

  private noteUnreadable({ path, name, error }: UnreadablePath): void {
    if (error instanceof BudgetError) throw error;
    const isDangling = ['ENOENT', 'ELOOP'].includes((error as NodeJS.ErrnoException).code ?? '');
    const is = roleOf(path, this.moreGroups)?.is ?? 'unneeded';
    const isNamed =
      is === 'loose' ? seemsNeeded(path, '') || /(namespaces|cluster-scoped-resources)$/.test(path) : is !== 'unneeded';
    const message = isDangling ? `${name}: a link that leads nowhere.` : describe(name, error);
    this.problems.push({ path, message, needed: isNamed || !isDangling });
  }

  private async readFile(file: DumpFile): Promise<void> {
    const role = roleOf(file.path, this.moreGroups);
    const root = layoutRootOf(file.path);
    if (root !== undefined) this.layoutRoots.add(root);
    this.sawCluster ||= role?.is === 'unneeded';
    if (!role || role.is === 'unneeded') return;
    // An archive is as a folder, and may hold another gather.
    if (role.is === 'loose' && this.isLeftOut(file.path) && !isNamedAsArchive(file.path)) return;
    await this.guarded(file, role, async () => {
      const content = await contentOf(file.open(), this.budget);
      await this.readContent(file, role, content).finally(() => content.close());
    });
  }

  private async guarded({ path, name }: DumpFile, role: Role, read: () => Promise<void>): Promise<void> {
    try {
      await read();
    } catch (error) {
      if (error instanceof BudgetError) throw error;
      const log = role.is === 'log' ? role.place : undefined;
      const namespace = 'namespace' in role ? role.namespace : log?.namespace;
      // An archive that has given something is a gather, wherever it lies.
      const isLoose = role.is === 'loose' && !this.parts.some((part) => !part.isLoose && part.archives.includes(path));
      const needed = !isLoose || !FOREIGN_ARCHIVE.test(path);
      this.problems.push({ path, message: describe(name, error), needed, isLoose, namespace, log });
    }
  }

  private async readContent(file: DumpFile, role: Role, content: UnpackedContent): Promise<void> {
    rethrowLimit(content.failure);
    const filesIn = archiveReaderFor(content.head);
    if (filesIn && file.archives.length >= LIMITS.layers)
      throw new LimitError(`nested deeper than the limit of ${LIMITS.layers} archives`);
    if (filesIn) return this.readAll(filesIn(file, content, this.budget));
    if (role.is === 'log') return this.readLog(file, content, role.root, role.place);
    if (role.is === 'timestamp') return this.readTimestamp(file, content, role.root);
    if (role.is === 'insights' && !file.path.endsWith('.json') && !content.head.includes('"metadata"')) return;
    return role.is === 'loose' ? this.readLoose(file, content, role) : this.readObjects(file, content, role);
  }

  private async readLoose(file: DumpFile, content: UnpackedContent, role: Role): Promise<void> {
    const { path, name } = file;
    const { head, failure } = content;
    const text = withoutFormatting(decodeText(head));
    const format = formatOf(path, text);
    const skip = (why: string, needed = false) =>
      void this.problems.push({ path, message: `${name}: ${why}.`, needed, isLoose: true });
    if (isRecording(head)) return skip('a recording, which is judged only if given by itself');
    if (format === 'description')
      return skip(
        `the output of oc describe, which cannot be judged. ${ADVICE}`,
        path === '' || /^Kind: +ClusterOperator/m.test(text),
      );
    if (format === 'table')
      return skip(`a table, of which only that of oc get co can be judged. ${ADVICE}`, path === '');
    if (format === 'log') return this.readPastedLog(file, content, role);
    if (format || path === '') return this.readObjects(file, content, role, format);
    if (isNamedAsArchive(path)) throw failure ?? new Error('it is no archive');
    // It broke before it could show what it is.
    if (failure && head.length < SHORTEST_HEAD)
      skip(`truncated or unreadable (${messageOf(failure)})`, isNamedAsDocument(path));
  }

  private partAt(layout: DumpLayout, root: string, { archives }: DumpFile): Gather {
    let part = this.byRoot.get(`${layout} ${root}`);
    if (!part) {
      this.byRoot.set(`${layout} ${root}`, (part = new Gather(layout, root, root, archives)));
      this.parts.push(part);
    }
    return part;
  }

  private readTimestamp({ archives }: DumpFile, content: UnpackedContent, root: string): void {
    const times = [...decodeText(content.head).matchAll(TIME)].map(([, day, time, hours, minutes = '00']) =>
      Date.parse(`${day}T${time}${hours === 'Z' ? hours : `${hours}:${minutes}`}`),
    );
    // A gather takes minutes. Its start is the one time by which no object's age is overstated.
    const at = Math.min(...times.filter((each) => !Number.isNaN(each)));
    if (Number.isFinite(at)) this.timestamps.push({ root, archives, at });
  }

  private async readLog(file: DumpFile, content: UnpackedContent, root: string, place: LogPlace): Promise<void> {
    const log = new LogExcerpt(place, file.path);
    try {
      await eachLine(file.name, content.chunks, (line) => log.add(line));
    } finally {
      log.finish();
      this.sawCluster ||= log.lines > 0;
      this.partAt('logs', root, file).addLog(log);
    }
    this.budget.keep(log.size);
  }

  private async readPastedLog(file: DumpFile, content: UnpackedContent, role: Role): Promise<void> {
    const { path, name } = file;
    const log = new LogExcerpt({ run: path }, path);
    const pasted = new PastedLog(log);
    const failure = await eachLine(name, content.chunks, (line, number) => pasted.add(line, number)).then(
      () => undefined,
      (error: unknown) => ({ error }),
    );
    log.finish();
    const { table } = pasted;
    const partsBefore = this.parts.length;
    if (table !== undefined) this.keepFile(readOperatorTable(name, table), file, role);
    this.sawCluster ||= log.lines > 0 && (log.isOfController || path === '');
    if (log.isOfController) {
      this.loosePart('logs', role.root, file).addLog(log);
      this.budget.keep(log.size);
    } else if (path === '' && table === undefined) {
      this.problems.push({
        path,
        message: `${name}: a log, but nothing in it shows it to be an operator's.`,
        needed: false,
      });
    }
    for (const part of this.parts.slice(partsBefore)) part.isQuoted = pasted.isQuoted;
    // A flaw in the log of some other program is of no concern.
    if (failure && (log.isOfController || path === '')) throw failure.error;
    rethrowLimit(failure?.error);
  }

  private async readObjects(file: DumpFile, content: UnpackedContent, role: Role, format?: Format): Promise<void> {
    this.keepFile(await readObjectFile(file, content, role, format), file, role);
  }

  private keepFile({ lists, fault }: ObjectFile, file: DumpFile, role: Role): void {
    const [malformed] = lists.flatMap((list) => this.keepAll(list, this.partFor(file, role), file.path));
    const namespace = 'namespace' in role ? role.namespace : undefined;
    if (fault) this.problems.push({ path: file.path, namespace, isLoose: role.is === 'loose', ...fault });
    else if (malformed) throw new InputError(`${file.name}: ${malformed}.`);
  }

  private partFor(file: DumpFile, { is, root }: Role): Gather {
    if (is === 'loose') return this.loosePart('lists', root, file);
    return this.partAt(is === 'insights' ? 'Insights archive' : 'must-gather', root, file);
  }

  /** A list or a log that lies by itself may be of any cluster, so it begins as a part of its own. */
  private loosePart(layout: DumpLayout, root: string, { path, archives }: DumpFile): Gather {
    const part = new Gather(layout, root, path, archives);
    part.isLoose = true;
    this.parts.push(part);
    return part;
  }

  /** Returns what was wrong with those that could not be kept. */
  private keepAll(objects: KubeObject[], part: Gather, path: string): string[] {
    this.sawCluster ||= objects.length > 0 || part.layout === 'must-gather';
    const malformed: string[] = [];
    for (const object of withoutIdleEvents(objects)) {
      try {
        const kept = keptOf(object, this.moreGroups, this.scrubber, this.budget);
        if (kept) part.addObject(kept, path);
      } catch (error) {
        rethrowLimit(error);
        malformed.push(`${object.kind} ${object.metadata.name} is malformed (${messageOf(error)})`);
      }
    }
    return malformed;
  }
}

function rethrowLimit(error: unknown): void {
  if (error instanceof BudgetError) throw error;
}
