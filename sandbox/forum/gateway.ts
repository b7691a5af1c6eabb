import { unescape as percentDecode } from 'node:querystring';
import type { SandboxRequest, SandboxResponse } from '../http.ts';
import { adminRoutes } from './admin-routes.ts';
import { AnonymousCache, RateLimiter } from './cache-and-rate-limit.ts';
import { categoryRoutes } from './category-routes.ts';
import { editRoutes } from './edit-routes.ts';
import { filterRoutes } from './filter-route.ts';
import type { ForumState } from './forum-state.ts';
import { groupRoutes } from './group-routes.ts';
import { isInScope } from './key-scopes.ts';
import { listRoutes } from './list-routes.ts';
import { type ChunkSink, handleBusPoll } from './message-bus-poll.ts';
import { notificationRoutes } from './notification-routes.ts';
import { postRoutes } from './post-routes.ts';
import { rankingRoutes } from './ranking-routes.ts';
import type { Key, User } from './records.ts';
import {
  errorResponse,
  type ForumRoute,
  forbidden,
  notFound,
  notLoggedIn,
  plain,
  type RequestContext,
} from './responses.ts';
import { revisionRoutes } from './revision-routes.ts';
import { siteRoutes } from './site-routes.ts';
import { tagRoutes } from './tag-routes.ts';
import { createUpload } from './upload-route.ts';
import { fileRoutes, uploadRoutes } from './uploads.ts';
import { writeRoutes } from './write-routes.ts';

const READ_ROUTES = [
  ...postRoutes,
  ...siteRoutes,
  ...categoryRoutes,
  ...listRoutes,
  ...filterRoutes,
  ...rankingRoutes,
  ...tagRoutes,
  ...groupRoutes,
  ...notificationRoutes,
  ...revisionRoutes,
  ...uploadRoutes,
  ...adminRoutes.GET,
];
const BUS_POLL = /^\/message-bus\/([^/]+)\/poll$/;
const CACHED = /^\/(?:posts|latest|filter|top|categories|t\/(?:[^/]+\/)?\d+|c\/.*\d+(?:\/l\/latest)?)\.json$/;

export function sentKey({ headers }: SandboxRequest): string | undefined {
  return headers['api-key'] ?? headers['user-api-key'];
}

/** The middleware in front of the routes, in Discourse's order: files, API keys, rate limits, login, cache. */
export class Gateway {
  readonly #site: ForumState;
  readonly #cache = new AnonymousCache();
  readonly #limiter = new RateLimiter();

  constructor(site: ForumState) {
    this.#site = site;
  }

  /** `path` is the part below the subfolder. */
  async handle(request: SandboxRequest, path: string, sink?: ChunkSink): Promise<SandboxResponse> {
    const site = this.#site;
    const reading = request.method === 'GET' || request.method === 'HEAD';
    if (reading && request.body?.length) return plain(413, '');
    const anonymous: RequestContext = {
      site,
      request,
      query: request.url.searchParams,
      viewer: undefined,
      key: undefined,
    };
    const file = reading && route(fileRoutes, anonymous, path);
    if (file) return file;

    const stripped = site.stripKeys && reading;
    const keyed = !stripped && sentKey(request) !== undefined;
    const identity = keyed ? identify(site, request, path, reading) : undefined;
    const context = { ...anonymous, ...identity };
    const limited =
      site.rateLimit === undefined ? undefined : this.#limiter.check(context.key, site.rateLimit, site.now());

    const clientId = request.method === 'POST' && BUS_POLL.exec(path)?.[1];
    // The message bus silently treats a request as anonymous if its key is invalid, lacks the scope or is rate limited.
    if (clientId && (identity || !limited)) return handleBusPoll(limited ? anonymous : context, clientId, sink);
    if (limited) return limited;
    if (keyed && !identity) return forbidden();
    if (identity) identity.key.lastUsedAt = site.now();

    const response = reading ? this.#read(context, path) : await write(context, path);
    if (context.viewer) response.headers['x-discourse-username'] = context.viewer.username;
    if (stripped) response.headers['set-cookie'] = 'dosp=1; path=/';
    if (site.readOnly) response.headers['discourse-readonly'] = 'true';
    return response;
  }

  #read(context: RequestContext, path: string): SandboxResponse {
    const { site, viewer, request } = context;
    if (site.loginRequired && !viewer && path !== '/site/basic-info.json') return notLoggedIn();
    const compute = () => route(READ_ROUTES, context, path) ?? notFound();
    if (viewer || !site.anonymousCache || !CACHED.test(path)) return compute();
    return this.#cache.fetch(`${request.url.href} ${request.headers.accept}`, site.now(), compute);
  }
}

function write(context: RequestContext, path: string): SandboxResponse | Promise<SandboxResponse> {
  if (context.site.readOnly) return errorResponse(503, 'read_only', 'The site is in read-only mode.');
  if (context.request.method === 'PUT') return route([...editRoutes, ...adminRoutes.PUT], context, path) ?? notFound();
  if (context.request.method !== 'POST') return notFound();
  if (/^\/uploads(?:\.json)?$/.test(path)) return createUpload(context);
  return route([...writeRoutes, ...adminRoutes.POST], context, path) ?? notFound();
}

/** Returns undefined for an unknown key, a revoked key, the wrong user or a missing scope. */
function identify(
  site: ForumState,
  request: SandboxRequest,
  path: string,
  reading: boolean,
): { key: Key; viewer: User } | undefined {
  const key = site.keys.get(sentKey(request) ?? '');
  if (!key || key.revoked || (key.kind === 'admin') !== (request.headers['api-key'] !== undefined)) return undefined;
  if (!isInScope(key, reading ? 'GET' : request.method, path)) return undefined;
  if (key.kind === 'user') return { key, viewer: key.user };
  const name = request.headers['api-username']?.toLowerCase();
  if (name === undefined) return key.allUsers ? undefined : { key, viewer: key.user };
  const viewer = site.users.get(name);
  return viewer && (key.allUsers || viewer === key.user) ? { key, viewer } : undefined;
}

function route(routes: ForumRoute[], context: RequestContext, path: string): SandboxResponse | undefined {
  for (const [pattern, action] of routes) {
    const match = pattern.exec(path);
    if (match) return action(context, ...match.slice(1).map((group) => percentDecode(group)));
  }
  return undefined;
}
