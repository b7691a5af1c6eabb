import { authorise, findToken, type GraphContext, TOKEN_LIFE_MS, tokenErrorSubcode } from './auth.ts';
import { invalid } from './graph-errors.ts';
import { type FieldReaders, fieldSelector } from './graph-protocol.ts';
import type { InstagramState } from './instagram-state.ts';
import { DAY_MS, type InstagramAccount, type Token } from './model.ts';
import { sendPrivateReply } from './private-replies.ts';

const APP_ID = '1000000000000001';
const SYSTEM_USER_ID = '122100000000000001';

const ACCOUNT_FIELDS: FieldReaders<InstagramAccount> = {
  id: (account) => account.id,
  username: (account) => account.username,
  name: (account) => account.username,
  followers_count: (account) => account.followers ?? 0,
  media_count: (account) => account.posts.filter((post) => !post.deleted).length,
};

const INSTAGRAM_LOGIN_FIELDS: FieldReaders<InstagramAccount> = {
  ...ACCOUNT_FIELDS,
  user_id: (account) => account.id,
  account_type: () => 'BUSINESS',
};

/** The id of the Facebook Page that is linked to an account. */
export const pageIdOf = (accountId: string): string => `10${accountId}`;

const PAGE_FIELDS: FieldReaders<InstagramAccount> = {
  id: (account) => pageIdOf(account.id),
  username: (account) => account.username,
  name: (account) => account.username,
  instagram_business_account: ({ id, username }) => ({ id, username }),
};

const accountsOf = (state: InstagramState, token: Token): InstagramAccount[] =>
  [...token.accountIds].flatMap((id) => state.accounts.get(id) ?? []);

const scopesOf = (state: InstagramState, token: Token): string[] => [
  ...new Set(accountsOf(state, token).flatMap((account) => account.permissions)),
];

export function readAccount(context: GraphContext, id: string): object {
  const fields = context.state.config.host === 'instagram' ? INSTAGRAM_LOGIN_FIELDS : ACCOUNT_FIELDS;
  return fieldSelector(context.call, fields)(authorise(context, id, 'read'));
}

/** Responds to a call about a Page, or returns undefined if the id is not a Page's. A Page has none of Instagram's edges. */
export function routePage(context: GraphContext, id: string): object | undefined {
  const { state, token, call } = context;
  const account = accountsOf(state, token).find((each) => pageIdOf(each.id) === id);
  if (!account || state.config.host !== 'facebook') return undefined;
  if (call.method === 'GET' && call.path === `/${id}`) return fieldSelector(call, PAGE_FIELDS, ['name'])(account);
  if (call.method === 'POST' && call.path === `/${id}/messages`) return sendPrivateReply(context, account.id, true);
  throw invalid(`Tried accessing nonexisting field (${call.path.split('/').at(-1)}) on node type (Page)`);
}

/** The `id` of `/me` is not the Instagram account's id, on either host. */
export function readMe(context: GraphContext): object {
  if (context.state.config.host === 'facebook') {
    return fieldSelector(context.call, { id: () => SYSTEM_USER_ID, name: () => 'System user' }, ['name'])(undefined);
  }
  const [id = '17841400000000001'] = context.token.accountIds;
  return { ...readAccount(context, id), id: `26${id}` };
}

export const listAssignedAccounts = ({ state, token, call }: GraphContext): object => ({
  data: accountsOf(state, token).map(fieldSelector(call, ACCOUNT_FIELDS)),
});

export function listPages({ state, token, call }: GraphContext): object {
  const issuePageToken = ({ id }: InstagramAccount) => {
    const value = `EAAsandboxPage${state.nextId()}`;
    state.tokens.set(value, { ...token, accountIds: new Set([id]), isPageToken: true });
    return value;
  };
  const select = fieldSelector(call, { ...PAGE_FIELDS, access_token: issuePageToken }, ['name']);
  return { data: accountsOf(state, token).map(select) };
}

export const listPermissions = ({ state, token }: GraphContext): object => ({
  data: scopesOf(state, token).map((permission) => ({ permission, status: 'granted' })),
});

export function debugToken({ state, credentials }: GraphContext): object {
  if (!credentials.inputToken) throw invalid('input_token is required');
  const token = findToken(state, credentials.inputToken);
  if (!token) return { data: { is_valid: false, scopes: [], error: { code: 190, message: 'Invalid access token' } } };
  const scopes = scopesOf(state, token);
  return {
    data: {
      app_id: APP_ID,
      type: 'SYSTEM_USER',
      is_valid: tokenErrorSubcode(token, state.config.now()) === undefined,
      expires_at: Number.isFinite(token.expiresAt) ? Math.floor(token.expiresAt / 1000) : 0,
      data_access_expires_at: 0,
      scopes,
      granular_scopes: scopes.map((scope) => ({ scope, target_ids: [...token.accountIds] })),
    },
  };
}

export function refreshAccessToken(context: GraphContext): object {
  const { state, token, call, url } = context;
  const now = state.config.now();
  if (call.parameters.grant_type !== 'ig_refresh_token') throw invalid('grant_type must be ig_refresh_token');
  if (!url.searchParams.has('access_token')) throw invalid('access_token is required in the query');
  for (const id of token.accountIds) authorise(context, id, 'read');
  if (now - token.issuedAt < DAY_MS) throw invalid('the token is less than 24 hours old');
  const value = `IGAAsandbox${state.nextId()}`;
  state.tokens.set(value, { accountIds: new Set(token.accountIds), issuedAt: now, expiresAt: now + TOKEN_LIFE_MS });
  if (!state.config.switches.oldTokenSurvivesRefresh) token.killed = 467;
  return { access_token: value, token_type: 'bearer', expires_in: TOKEN_LIFE_MS / 1000 };
}
