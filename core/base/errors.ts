/** A bad call or unreadable input. The message is all that the user needs; the exit code is 2. */
export class InputError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
