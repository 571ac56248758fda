/** A client's request, less its credential. */
export interface ApiRequest {
  method: string;
  /** The path, with the query. */
  url: string;
  headers: Record<string, string | undefined>;
  body: Uint8Array;
}

export interface ApiReply {
  status: number;
  body: string;
  headers?: Record<string, string | string[] | undefined>;
}

/** What a path names. */
export interface ApiPath {
  apiVersion: string;
  plural: string;
  namespace: string | undefined;
  name: string | undefined;
  subresource: string | undefined;
}

const NAMESPACE_SUBRESOURCES = ['status', 'finalize'];
export const STREAMS = ['exec', 'attach', 'portforward'];
/** Resources that are created to get an answer. Nothing is stored. */
const QUESTIONS: [group: RegExp, plural: RegExp][] = [
  [/^(authentication|authorization)\.k8s\.io\/|^(authorization|security|oauth)\.openshift\.io\//, /reviews$/],
  [/^template\.openshift\.io\//, /^processedtemplates$/],
];

/** Undefined for a path outside the resources, such as /version. */
export function parsePath(url: string): ApiPath | undefined {
  const [path = ''] = url.split('?');
  const [root, ...parts] = decodeURIComponent(path).split('/').filter(Boolean);
  if ((root !== 'api' && root !== 'apis') || parts.includes('.') || parts.includes('..')) return undefined;
  const apiVersion = parts.splice(0, root === 'api' ? 1 : 2).join('/');
  const isNamespaced =
    parts[0] === 'namespaces' && parts.length > 2 && !NAMESPACE_SUBRESOURCES.includes(parts[2] ?? '');
  const namespace = isNamespaced ? parts.splice(0, 2)[1] : undefined;
  const [plural, name, subresource] = parts;
  return plural === undefined ? undefined : { apiVersion, plural, namespace, name, subresource };
}

export function queryOf({ url }: ApiRequest): URLSearchParams {
  return new URLSearchParams(url.includes('?') ? url.slice(url.indexOf('?') + 1) : '');
}

export function withQuery(request: ApiRequest, parameters: Record<string, string>): ApiRequest {
  const query = queryOf(request);
  for (const [key, value] of Object.entries(parameters)) query.set(key, value);
  return { ...request, url: `${request.url.split('?')[0]}?${query.toString()}` };
}

/** Whether it can change nothing. A stream into a container may begin with a GET, and so may a watch. */
export function isRead({ method, url, headers }: ApiRequest): boolean {
  const { apiVersion = '', plural = '', subresource = '' } = parsePath(url) ?? {};
  if (headers.upgrade !== undefined || STREAMS.includes(subresource)) return false;
  if (method === 'GET' || method === 'HEAD') return true;
  // The server signs a token, and keeps no record of it.
  if (method === 'POST' && apiVersion === 'v1' && plural === 'serviceaccounts') return subresource === 'token';
  return method === 'POST' && QUESTIONS.some(([group, kind]) => group.test(apiVersion) && kind.test(plural));
}

export function jsonReply(status: number, body: string): ApiReply {
  return { status, body, headers: { 'content-type': 'application/json' } };
}

/** An error as the API server would put it, so that any client shows its message. */
export function failure(code: number, reason: string, message: string): ApiReply {
  const status = { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, reason, code };
  return jsonReply(code, JSON.stringify(status));
}

export function refusal(why: string): ApiReply {
  return failure(403, 'Forbidden', `ocp-recovery refused this. ${why}`);
}
