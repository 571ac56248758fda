/** The API server answered with an error. Its message may quote a Secret, so scrub it before showing it. */
export class ApiError extends Error {
  /** An earlier attempt at this request got no clear answer, and may have taken effect. */
  afterLostReply = false;
  /** A 401 for credentials that worked a moment ago, and may well work again. */
  mayPass = false;
  readonly #body: string;

  constructor(
    readonly status: number,
    message: string,
    readonly retryAfterMs = 0,
    body = '',
  ) {
    super(message);
    this.#body = body;
  }

  /** The answer as it came. It is no plain property, so that printing the error does not show it. */
  get body(): string {
    return this.#body;
  }
}

/** No answer came. */
export class ConnectionError extends Error {
  constructor(
    message: string,
    readonly code = '',
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** For `.catch()`: turns the given statuses into `undefined`. */
export function ignoring(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, ...statuses)) throw error;
    return undefined;
  };
}

/** The one list of errors that are worth another attempt. A certificate does not mend itself. */
export function isTransient(error: unknown): boolean {
  if (error instanceof ConnectionError) return !/CERT|SIGNATURE|ISSUER|OSSL|EPROTO/.test(error.code);
  if (hasStatus(error, 401)) return error.mayPass;
  return hasStatus(error, 429, 500, 502, 503, 504);
}
