/** The method by which a handle gives `expect()` its assertions. */
export const EXPECTATIONS: unique symbol = Symbol.for('ocp-recovery.expectations');

export interface Subject<Expectations> {
  [EXPECTATIONS](): Expectations;
}
