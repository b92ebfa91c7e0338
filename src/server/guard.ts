import { createHash, timingSafeEqual } from 'node:crypto';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Refusal } from './refusal.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** The route holds nothing of the user's, and needs no token. */
    isPublic?: boolean;
  }
}

export const LOOPBACK_NAMES = ['127.0.0.1', 'localhost', '[::1]'];

/** The page loads nothing from elsewhere, no other site may frame or embed anything, and no scan is cached on disk. */
const HEADERS = {
  'content-security-policy':
    "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Checks Host, against DNS rebinding; Origin, against other sites' pages; and the token, against other local users. */
export const guard =
  (hostNames: string[], token: string | null) => async (request: FastifyRequest, reply: FastifyReply) => {
    reply.headers(HEADERS);
    const { origin, authorization = '' } = request.headers;
    const host = request.host.toLowerCase();
    if (!hostNames.includes(host.replace(/:\d+$/, ''))) {
      throw new Refusal(403, 'this server does not go by that host name. Add it with --allow-host.');
    }
    if (origin !== undefined && ![`http://${host}`, `https://${host}`].includes(origin.toLowerCase())) {
      throw new Refusal(403, 'pages of another origin may not call this server.');
    }
    if (token === null || request.routeOptions.config.isPublic) return;
    if (!timingSafeEqual(digest(/^bearer +(.*)/i.exec(authorization)?.[1] ?? ''), digest(token))) {
      throw new Refusal(401, 'send the token that the server printed, as "Authorization: Bearer TOKEN".', {
        'www-authenticate': 'Bearer',
      });
    }
  };
