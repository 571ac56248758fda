/**
 * A lab's programs are small, so they can spend memory to save the time of Go's garbage collector. Copies run side by
 * side, where more threads would only spend CPU time on waking each other.
 */
export function goSettings(isCopy: boolean): Record<string, string> {
  const threads = process.env.GOMAXPROCS ?? (isCopy ? '1' : undefined);
  return { GOGC: '300', ...(threads && { GOMAXPROCS: threads }) };
}
