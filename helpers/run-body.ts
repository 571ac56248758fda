import { unlessAborted } from '../core/base/pause.js';
import type { Driver } from '../core/engine/driver.js';
import { openGateway } from '../core/gateway/gateway.js';
import { bindAll } from './bind.js';
import { Cluster } from './cluster.js';
import { processState } from './process-state.js';
import type { OnCluster } from './subject.js';
import * as verbs from './verbs/all.js';

/** A busy machine holds up a thread for a second or two, and execSync() until its program ends. */
const BLOCKED_AFTER = 5000;

/** A scenario's writes. Each needs consent, is journalled before it is sent, and is undone afterwards. */
export type Disrupt = typeof verbs & OnCluster;

export interface ScenarioTools {
  cluster: Cluster;
  disrupt: Disrupt;
}

export type ScenarioBody = (tools: ScenarioTools) => Promise<unknown>;

export function toolsFor(driver: Driver): ScenarioTools {
  return { cluster: new Cluster(driver), disrupt: bindAll(verbs, { driver }) };
}

/** Until the function that it returns is called, all that this process prints passes through `scrub`. */
function scrubOutput(scrub: (text: string) => string): () => void {
  const restorers = [process.stdout, process.stderr].map((stream) => {
    const write = stream.write.bind(stream) as (...args: unknown[]) => boolean;
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]) =>
      write(scrub(Buffer.from(chunk).toString()), ...rest);
    return () => (stream.write = write);
  });
  return () => restorers.forEach((restore) => restore());
}

/** Returns the function that sets them back. */
function setEnv(variables: Record<string, string>): () => void {
  const before = Object.keys(variables).map((name) => [name, process.env[name]] as const);
  Object.assign(process.env, variables);
  return () => {
    for (const [name, value] of before) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  };
}

/** Runs a user's code on a driver, and waits for whatever it left running. A program that it starts gets the gateway. */
export async function runBody(body: ScenarioBody, driver: Driver): Promise<void> {
  const gateway = await openGateway(driver, { blockedTimeout: BLOCKED_AFTER });
  const restoreEnv = setEnv(gateway.env);
  processState.driver = driver;
  const restoreOutput = scrubOutput((text) => driver.hidden.scrub(text));
  try {
    const running = Promise.resolve(body(toolsFor(driver))).then(() => driver.calls.finish());
    // A live body that is cut short keeps the gateway, since it could still start a program.
    await (driver.relay.isDryRun ? unlessAborted(running, driver.relay.stopped) : running);
  } finally {
    // One that was cut short may end while the next is running.
    if (processState.driver === driver) {
      processState.driver = undefined;
      restoreOutput();
      restoreEnv();
    }
    await gateway.close();
  }
}
