import type { Key, Scope } from './records.ts';

/** Matched against the method, a space, and the path below the subfolder. */
const ALLOWED_REQUESTS: Record<Scope, RegExp> = {
  'global:read': /^GET /,
  'topics:read': /^GET \/t\//,
  'topics:write': /^POST \/posts(?:\.json)?$/,
  'posts:list': /^GET \/(?:private-)?posts\.json$/,
  'posts:edit': /^PUT \/posts\/\d+(?:\.json)?$/,
  'revisions:modify': /^PUT \/posts\/\d+\/revisions\/\d+\/hide(?:\.json)?$/,
  'uploads:create': /^POST \/uploads(?:\.json)?$/,
};

export const isScope = (name: string): name is Scope => Object.hasOwn(ALLOWED_REQUESTS, name);

export function isInScope({ kind, scopes }: Key, method: string, path: string): boolean {
  const request = `${method} ${path}`;
  if (kind === 'admin' && request === 'GET /session/scopes.json') return true;
  return scopes.length === 0 || scopes.some((scope) => ALLOWED_REQUESTS[scope].test(request));
}
