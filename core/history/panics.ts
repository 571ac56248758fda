/** Where a Go program's panic begins in a line of its log. */
export const PANIC = /Observed a panic|^panic: |^fatal error: |http2?: panic serving /;
/** Go's HTTP server panics on purpose, to end a request that has timed out. */
const DELIBERATE = /abort Handler|killing connection\/stream/;

export const isPanicLine = (line: string): boolean => PANIC.test(line) && !DELIBERATE.test(line);
