import { bindAll } from './bind.js';
import { Cluster } from './cluster.js';
import type { Definition } from '../../engine/definition.js';
import type { Driver } from '../../engine/driver.js';
import { processState } from './process-state.js';
import * as verbs from './verbs/all.js';

/** Until the function that it returns is called, all that this process prints passes through `scrub`. */
export function scrubOutput(scrub: (text: string) => string): () => void {
  const restorers = [process.stdout, process.stderr].map((stream) => {
    const write = stream.write.bind(stream) as (...args: unknown[]) => boolean;
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]) =>
      write(scrub(Buffer.from(chunk).toString()), ...rest);
    return () => (stream.write = write);
  });
  return () => restorers.forEach((restore) => restore());
}

/** Runs a scenario's body on a driver, and waits for whatever it left running. */
export async function runBody({ body }: Definition, driver: Driver): Promise<void> {
  processState.driver = driver;
  try {
    await body({ cluster: new Cluster(driver), disrupt: bindAll(verbs, { driver }) });
    await driver.calls.finish();
  } finally {
    if (processState.driver === driver) processState.driver = undefined;
  }
}
