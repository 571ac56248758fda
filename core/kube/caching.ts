import type { Connection, Credentials } from './transport.js';

/** As often as client-go reads a token file again. */
const FRESH_FOR = 60_000;

/** Loads at most once a minute, or again after a 401. */
export function caching(fresh: (refused: boolean) => Promise<Credentials>): Connection['credentials'] {
  let cached: Promise<Credentials> | undefined;
  let loadedAt = 0;
  return (refused) => {
    if (!cached || Date.now() - loadedAt > (refused ? 1000 : FRESH_FOR))
      [cached, loadedAt] = [fresh(refused), Date.now()];
    return cached;
  };
}
