import { finished } from 'node:stream/promises';
import { ConnectionError } from '../../kube/errors.js';
import type { Reply, Transport } from '../../kube/transport.js';
import type { Backend, ConnectionType } from '../../openshift/backends.js';
import type { Sample } from '../entries.js';

/** origin's limits, in milliseconds. An answer that comes within them is no outage, however slow it is. */
const LIMITS = { headers: 16_000, whole: 20_000 };
/** The console's page names the product in its first few kilobytes. */
const MOST_READ = 1 << 20;

type Failure = Pick<Sample, 'error' | 'isOurs'>;

/** An API's body is thrown away unread, since an OAuth client holds a secret. */
async function failureIn(reply: Reply, { route }: Backend): Promise<Failure> {
  const status = reply.statusCode ?? 0;
  const isGood = status >= 200 && status < 400;
  if (!route || !isGood) {
    await finished(reply.resume());
    return isGood ? {} : { error: `status ${status}` };
  }
  let body = '';
  for await (const chunk of reply.setEncoding('utf8')) if (body.length < MOST_READ) body += String(chunk);
  return route.body.test(body) ? {} : { error: 'an unexpected body' };
}

/** Sends one GET to a backend, and says why it failed, if it did. It never throws. */
export async function probe(
  transport: Transport,
  backend: Backend,
  connection: ConnectionType,
  stopped: AbortSignal,
): Promise<Failure> {
  const giveUp = new AbortController();
  const abort = () => giveUp.abort();
  const timers = { headers: setTimeout(abort, LIMITS.headers), whole: setTimeout(abort, LIMITS.whole) };
  stopped.addEventListener('abort', abort);
  const request = { method: 'GET', path: backend.path, stream: connection === 'new', signal: giveUp.signal };
  try {
    const reply = await transport.send(request).catch((error: unknown) => {
      // A server may close an idle connection just as it is reused. Go's client, which origin uses, then asks again.
      const wasClosed = error instanceof ConnectionError && error.code === 'ECONNRESET';
      if (connection === 'reused' && wasClosed) return transport.send(request);
      throw error;
    });
    clearTimeout(timers.headers);
    return await failureIn(reply, backend);
  } catch (error) {
    if (giveUp.signal.aborted) return { error: 'no answer in time' };
    const { code } = error as NodeJS.ErrnoException;
    // A DNS timeout, or a credential plugin that fails, is the trouble of the machine that we run on.
    const isOurs = code === 'EAI_AGAIN' || !(error instanceof ConnectionError || code !== undefined);
    // A message could quote a proxy's password or a plugin's output, and a code cannot.
    return isOurs ? { error: code ?? 'no credentials', isOurs } : { error: code ?? 'no connection' };
  } finally {
    for (const timer of Object.values(timers)) clearTimeout(timer);
    stopped.removeEventListener('abort', abort);
  }
}
