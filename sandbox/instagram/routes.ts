import type { GraphContext } from './auth.ts';
import * as comments from './comments.ts';
import { createContainer, readContainer } from './containers.ts';
import { SandboxGraphError } from './graph-errors.ts';
import { fieldsOf } from './graph-protocol.ts';
import * as identity from './identity.ts';
import type { Host } from './model.ts';
import * as posts from './posts.ts';
import { publishContainer, readPublishingLimit } from './publishing.ts';

type RouteResult = object | 'dropped';
type Routes = Record<string, (context: GraphContext, id: string) => RouteResult | Promise<RouteResult>>;

function readNode(context: GraphContext, id: string): object {
  const { containers, accounts, config } = context.state;
  const container = containers.get(id);
  if (container) return readContainer(context, container);
  // In a rehearsal an unknown id may also be a container or post from before a restart.
  const newAccount = config.acceptAnyone && fieldsOf(context.call, []).includes('username');
  return accounts.has(id) || newAccount ? identity.readAccount(context, id) : posts.readPost(context, id);
}

const SHARED: Routes = {
  'GET /me': identity.readMe,
  'GET /:id': readNode,
  'DELETE /:id': posts.deleteMedia,
  'GET /:id/media': posts.listPosts,
  'GET /:id/stories': posts.listStories,
  'POST /:id/media': createContainer,
  'POST /:id/media_publish': publishContainer,
  'GET /:id/content_publishing_limit': readPublishingLimit,
  'GET /:id/comments': comments.listComments,
  'POST /:id/comments': comments.createComment,
  'GET /:id/replies': comments.listReplies,
  'POST /:id/replies': comments.createReply,
  'POST /:id': comments.hideComment,
  'GET /:id/insights': posts.getInsights,
};

const ROUTES: Record<Host, Routes> = {
  facebook: {
    ...SHARED,
    'GET /me/assigned_instagram_accounts': identity.listAssignedAccounts,
    'GET /me/accounts': identity.listPages,
    'GET /me/permissions': identity.listPermissions,
    'GET /debug_token': identity.debugToken,
  },
  instagram: { ...SHARED, 'GET /refresh_access_token': identity.refreshAccessToken },
};

export function route(context: GraphContext): RouteResult | Promise<RouteResult> {
  const { method, path } = context.call;
  const { host } = context.state.config;
  // Only under Instagram Login is `me` the account.
  const [own] = context.token.accountIds;
  const target = host === 'instagram' && own ? path.replace(/^\/me\//, `/${own}/`) : path;
  const id = /^\/(\d+)(?=\/|$)/.exec(target)?.[1];
  const handler = ROUTES[host][`${method} ${id ? target.replace(id, ':id') : target}`];
  if (!handler) throw new SandboxGraphError('unknownPath', { detail: `${method} ${path}` });
  return identity.routePage(context, id ?? '') ?? handler(context, id ?? '');
}
