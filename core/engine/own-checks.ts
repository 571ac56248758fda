import { CHECKS } from '../checks/all.js';
import type { Check, Problem } from '../checks/check.js';
import type { HiddenValues } from './hidden-values.js';

/** A scenario's own check judges the real objects, so its words may quote what must not be published. */
function guarded(check: Check, hidden: HiddenValues): Check {
  const clean = <T extends Pick<Problem, 'message' | 'proof'> & { measured?: string | undefined }>(said: T): T => ({
    ...said,
    message: hidden.scrub(said.message),
    ...(said.measured && { measured: hidden.scrub(said.measured) }),
    ...(said.proof && { proof: said.proof.map((line) => hidden.scrub(line)) }),
  });
  return {
    id: check.id,
    start(context) {
      const reducer = check.start({
        ...context,
        fail: (problem) => context.fail(clean(problem)),
        failAfter(key, since, limit, judge, operator) {
          const judgeCleanly = (elapsed: number) => {
            const problem = judge(elapsed);
            return problem && clean(problem);
          };
          context.failAfter(key, since, limit, judgeCleanly, operator);
        },
      });
      return {
        observe(entry, real = entry) {
          if ('resource' in real && 'resource' in entry) hidden.learn(real.object, entry.object);
          reducer.observe(real);
        },
        finish: () => clean(reducer.finish()),
      };
    },
  };
}

/** The built-in checks and a scenario's own. One of its own takes the place of a built-in one with the same id. */
export function withOwnChecks(own: Check[], hidden: HiddenValues): Check[] {
  const builtIn = CHECKS.filter(({ id }) => own.every((check) => check.id !== id));
  return [...builtIn, ...own.map((check) => guarded(check, hidden))];
}
