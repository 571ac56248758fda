import type { History } from '../history/live/history.js';
import { plain } from '../base/text.js';
import { Stop } from '../base/verdict.js';
import type { Step } from '../report/results.js';
import type { Progress } from './assignment.js';

/** Playwright's `test.step`. */
export type StepRunner = (title: string, work: () => Promise<void>) => Promise<void>;

const PROGRESS_EVERY = 500;

/** A check has failed. Whatever step that cuts short is stopped, and has not failed itself. */
export class CheckFailed extends Stop {
  constructor(message: string) {
    super('failed', message);
  }
}

/** Keeps a scenario's steps for the report, and tells the terminal and Playwright of them. */
export class StepLog {
  readonly steps: Step[] = [];
  private readonly running = new Set<Promise<void>>();
  private toldAt = -Infinity;

  constructor(
    private readonly history: History,
    private readonly runner: StepRunner,
    private readonly tell: (progress: Progress) => void,
  ) {}

  /** `work` fills in the step as it learns more. */
  run(about: Pick<Step, 'kind' | 'title'> & Partial<Step>, work: (step: Step) => Promise<void>): Promise<void> {
    const start = this.history.now();
    const step: Step = { outcome: 'stopped', start, end: start, ...about };
    this.steps.push(step);
    let failure: { error: unknown } | undefined;
    const attempt = async () => {
      try {
        await work(step);
        step.outcome = 'done';
      } catch (error) {
        failure = { error };
        if (error instanceof Stop && error.verdict === 'failed' && !(error instanceof CheckFailed))
          step.outcome = 'failed';
      }
      step.end = this.history.now();
      this.tell({ finished: this.clean(step) });
      // Playwright prints what a step throws, so it gets no text from the cluster.
      if (failure) throw new Error(`The step ${step.outcome === 'failed' ? 'failed' : 'was stopped'}.`);
    };
    const running = this.runner(plain(this.history.scrubber.scrub(step.title)), attempt).catch((error: unknown) => {
      throw failure ? failure.error : error;
    });
    this.running.add(running);
    running.then(
      () => this.running.delete(running),
      () => undefined,
    );
    return running;
  }

  /** Fails if any step did, even one whose error the spec caught. */
  async settle(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running);
  }

  async drain(): Promise<void> {
    await Promise.allSettled(this.running);
  }

  add(step: Step): void {
    this.steps.push(step);
    this.tell({ finished: this.clean(step) });
  }

  /** Adds a command of a script, which fills in the rest of `step` and then calls `finish`. */
  begin(step: Step): void {
    this.steps.push(step);
    this.tell({ started: this.clean(step) });
  }

  finish(step: Step): void {
    this.tell({ finished: this.clean(step) });
  }

  print(output: string, isPrivate: boolean): void {
    this.tell({ output, isPrivate });
  }

  awaiting(title: string, seen: string, left: number): void {
    if (this.history.now() - this.toldAt < PROGRESS_EVERY) return;
    this.toldAt = this.history.now();
    this.tell({ awaiting: this.history.scrubber.scrub(title), seen: this.history.scrubber.scrub(seen), left });
  }

  private clean(step: Step): Step {
    const { scrubber } = this.history;
    step.title = scrubber.scrub(step.title);
    step.assertion &&= scrubber.scrub(step.assertion);
    step.observed &&= scrubber.scrub(step.observed);
    step.command &&= scrubber.scrubCommand(step.command);
    return step;
  }
}
