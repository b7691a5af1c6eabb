import { createHmac } from 'node:crypto';
import { SandboxGraphError } from './graph-errors.ts';
import type { GraphRequest } from './graph-protocol.ts';
import type { InstagramState } from './instagram-state.ts';
import { DAY_MS, type Host, type InstagramAccount, type Token } from './model.ts';

export type Ability = 'read' | 'publish' | 'comment' | 'insights' | 'delete' | 'message';

export const PERMISSIONS: Record<Host, Partial<Record<Ability, string>>> = {
  facebook: {
    read: 'instagram_basic',
    publish: 'instagram_content_publish',
    comment: 'instagram_manage_comments',
    insights: 'instagram_manage_insights',
    delete: 'instagram_manage_contents',
    message: 'instagram_manage_messages',
  },
  instagram: {
    read: 'instagram_business_basic',
    publish: 'instagram_business_content_publish',
    comment: 'instagram_business_manage_comments',
    insights: 'instagram_business_manage_insights',
  },
};

export const TOKEN_LIFE_MS = 60 * DAY_MS;
const OTHER_HOSTS_PREFIX = { facebook: 'IGAA', instagram: 'EAA' } as const;
const TIMED_PROOF_MS = 300_000;

/** A request whose token has been accepted. */
export interface GraphContext extends GraphRequest {
  state: InstagramState;
  token: Token;
}

export function tokenErrorSubcode(token: Token, now: number): number | undefined {
  return token.killed ?? (now >= token.expiresAt ? 463 : undefined);
}

function checkProof({ credentials: { token, proof, proofTime } }: GraphRequest, secret: string, now: number): void {
  const age = proofTime === undefined ? 0 : now - Number(proofTime) * 1000;
  const signed = proofTime === undefined ? `${token}` : `${token}|${proofTime}`;
  const fresh = age >= 0 && age <= TIMED_PROOF_MS;
  if (!fresh || proof !== createHmac('sha256', secret).update(signed).digest('hex'))
    throw new SandboxGraphError('proof');
}

export function findToken(state: InstagramState, value: string): Token | undefined {
  const known = state.tokens.get(value);
  if (known || !state.config.acceptAnyone) return known;
  return { accountIds: new Set(state.accounts.keys()), issuedAt: 0, expiresAt: Infinity };
}

export function authenticate(state: InstagramState, incoming: GraphRequest): GraphContext {
  const { host, switches, acceptAnyone, now } = state.config;
  const value = incoming.credentials.token;
  if (!value) throw new SandboxGraphError('noToken');
  const token = findToken(state, value);
  if (!token || (!acceptAnyone && value.startsWith(OTHER_HOSTS_PREFIX[host])))
    throw new SandboxGraphError('unparseableToken');
  const subcode = tokenErrorSubcode(token, now());
  if (subcode !== undefined) throw new SandboxGraphError('deadToken', { subcode });
  if (host === 'facebook' && switches.appSecret) checkProof(incoming, switches.appSecret, now());
  if (switches.noAppRole)
    throw new SandboxGraphError('unsupported', { detail: `method type: ${incoming.call.method}` });
  return { ...incoming, state, token };
}

export function checkThrottle({ state, token }: GraphContext): void {
  const { throttle } = state.config.switches;
  const minutes = throttle ? Math.ceil((throttle.until - state.config.now()) / 60_000) : 0;
  if (!throttle || minutes <= 0) return;
  const usage = { call_count: 100, total_cputime: 25, total_time: 25 };
  const useCase = [{ type: 'instagram', ...usage, estimated_time_to_regain_access: minutes }];
  const headers = {
    'x-business-use-case-usage': JSON.stringify(Object.fromEntries([...token.accountIds].map((id) => [id, useCase]))),
    ...(throttle.code === 4 && { 'x-app-usage': JSON.stringify(usage) }),
  };
  throw new SandboxGraphError(throttle.code === 4 ? 'appThrottled' : 'accountThrottled', { headers });
}

/** An account that the token cannot access gets the same error as an account that does not exist. */
export function authorise({ state, token, call }: GraphContext, accountId: string, ability: Ability): InstagramAccount {
  const { host, acceptAnyone } = state.config;
  if (acceptAnyone && !state.accounts.has(accountId) && /^\d+$/.test(accountId)) {
    state.createAccount(accountId, 'sandbox', Object.values(PERMISSIONS[host]));
  }
  const account = state.accounts.get(accountId);
  if (!account || !(acceptAnyone || token.accountIds.has(accountId))) throw new SandboxGraphError('missing');
  for (const needed of [PERMISSIONS[host].read, PERMISSIONS[host][ability]]) {
    if (!needed || !account.permissions.includes(needed)) throw new SandboxGraphError('permission');
  }
  if (account.restriction && call.method !== 'GET') throw new SandboxGraphError(account.restriction);
  return account;
}
