import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { type ErrorCode, ShapeprintError } from '../errors.ts';

/** A request that is turned away before any work is done on it. */
export class Refusal extends Error {
  readonly statusCode: number;
  readonly headers: Record<string, string>;

  constructor(statusCode: number, message: string, headers: Record<string, string> = {}) {
    super(message);
    this.statusCode = statusCode;
    this.headers = headers;
  }
}

const CODES: Record<number, string> = {
  401: 'unauthorized',
  403: 'forbidden',
  404: 'not-found',
  408: 'timed-out',
  413: 'too-large',
  503: 'busy',
  504: 'timed-out',
};

/** Any other code says what is wrong with a file. */
const STATUSES: Partial<Record<ErrorCode, number>> = {
  'bad-option': 400,
  'not-found': 404,
  'unknown-id': 404,
  'id-taken': 409,
  'bad-gallery': 409,
  unreachable: 503,
  'too-large': 413,
  'bad-model': 500,
  'write-failed': 500,
  internal: 500,
};
const BAD_FILE = 422;

/** Answers every failure as the library reports one: `{ error: { code, message } }`. */
export const errorHandler =
  (onWarning?: (message: string) => void) => (thrown: FastifyError, _request: FastifyRequest, reply: FastifyReply) => {
    const send = (status: number, code: string, message: string) =>
      reply.code(status).type('application/json').send({ error: { code, message } });
    if (thrown instanceof ShapeprintError) return send(STATUSES[thrown.code] ?? BAD_FILE, thrown.code, thrown.message);
    if (thrown instanceof Refusal) reply.headers(thrown.headers);
    const { statusCode = 500, message } = thrown;
    if (statusCode !== 500) return send(statusCode, CODES[statusCode] ?? 'bad-request', message);
    onWarning?.(`A request failed: ${thrown.stack}`);
    return send(statusCode, 'internal', 'the server failed. Its terminal has the details.');
  };
