import leven from 'leven';

/** The name that was probably meant, if `name` looks like a slip of the hand. */
export function nearMiss(name: string, known: string[]): string | undefined {
  const distance = (other: string) => leven(name.toLowerCase(), other.toLowerCase());
  const [closest] = known.toSorted((a, b) => distance(a) - distance(b));
  return closest !== undefined && distance(closest) <= (name.length > 4 ? 2 : 1) ? closest : undefined;
}
