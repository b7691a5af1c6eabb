import { shortDate } from '../../../domain/language/format-time.ts';
import { tokenName } from '../../../domain/settings/constants.ts';
import { APP_ROLE_FIX, GraphError, isBadToken } from '../../../services/instagram/errors.ts';
import type { Graph } from '../../../services/instagram/graph.ts';
import { accountsOfToken, readGrant } from '../../../services/instagram/identity.ts';
import { type CheckResult, failed, ok, warning } from './finding.ts';

const HOSTS = { EAA: 'graph.facebook.com', IG: 'graph.instagram.com' };

/** Guesses a token's host from its prefix. Meta does not guarantee the prefixes, so use the result only for hints. */
export const hostOfToken = (token: string): string | undefined =>
  Object.entries(HOSTS).find(([prefix]) => token.startsWith(prefix))?.[1];

export async function checkToken(graph: Graph, timeZone: string): Promise<CheckResult> {
  const { name, graphUrl } = graph.account;
  const { host } = new URL(graphUrl);
  const token = await graph.token();
  if (!/^[\w.|~+/=-]+$/.test(token)) {
    return failed(`${tokenName(name)} holds a space, a quote or another stray character. Set it to the token alone.`);
  }
  try {
    await accountsOfToken(graph);
  } catch (error) {
    if (error instanceof GraphError && error.kind === 'permanent') {
      return failed(
        `${host} refuses the token’s calls, as it does for an account with no role on the app. ${APP_ROLE_FIX} Instagram said: ${error.info.message}`,
      );
    }
    const expected = hostOfToken(token);
    // If the right host refuses an expired or revoked token, the error has a subcode.
    const isUnknown = error instanceof GraphError && isBadToken(error.info) && !error.info.subcode;
    if (!isUnknown || !expected || expected === host) throw error;
    return failed(
      `${host} does not know the token, which looks like one for ${expected}. Set accounts.${name}.graphUrl to https://${expected}, or make a new token.`,
    );
  }
  if (await graph.usesInstagramLogin())
    return ok(`${host} accepts the token. The bridge refreshes this kind of token weekly.`);
  const expiresAt = (await readGrant(graph))?.expiresAt;
  if (!expiresAt) return ok(`${host} accepts the token.`);
  const day = shortDate(expiresAt, timeZone);
  return warning(
    `The token expires on ${day}, and the bridge does not refresh this kind of token. It warns a week before. To avoid this, make a system user’s token that never expires.`,
  );
}
