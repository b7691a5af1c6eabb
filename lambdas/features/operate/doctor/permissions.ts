import { toServiceError } from '../../../domain/errors.ts';
import type { Account, Rule } from '../../../domain/settings/schema.ts';
import { GraphError, isForbidden } from '../../../services/instagram/errors.ts';
import { readGrant } from '../../../services/instagram/identity.ts';
import type { Instagram } from '../../../services/instagram/instagram.ts';
import { readInsights } from '../../../services/instagram/live-posts.ts';
import { type CheckResult, failed, ok, unchecked, warning } from './finding.ts';

const NEEDS: [permission: string, purpose: string, isNeeded: (rule: Rule, account: Account) => boolean][] = [
  ['instagram_basic', 'reading', () => true],
  ['instagram_content_publish', 'publishing', () => true],
  ['instagram_manage_comments', 'firstComment', (rule) => rule.firstComment !== undefined],
  ['instagram_manage_comments', 'comments', (_, account) => account.comments],
  ['instagram_manage_comments', 'linkOnComment', (rule) => rule.linkOnComment !== undefined],
  ['instagram_manage_contents', 'onRemoved: delete', (rule) => rule.onRemoved === 'delete'],
];

const INSIGHTS = 'instagram_manage_insights';

const warnOfMissingInsights = (permission: string): CheckResult =>
  warning(
    `The token lacks ${permission}. Posts go out, but the report and \`jobs\` show no likes or reach. Add that to the Meta app’s configuration, and make a new token.`,
  );

/** For a token whose permissions Meta does not list. An account without posts has no insights to try. */
async function areInsightsForbidden(graph: Instagram): Promise<boolean> {
  const posts = await graph.newestPosts(1).catch(toServiceError);
  if (posts instanceof Error || !posts[0]) return false;
  const response = await readInsights(graph, posts[0].id).catch(toServiceError);
  return response instanceof GraphError && isForbidden(response.info);
}

export async function checkPermissions(graph: Instagram): Promise<CheckResult> {
  const grant = await readGrant(graph);
  if (!grant && (await areInsightsForbidden(graph)))
    return warnOfMissingInsights((await graph.usesInstagramLogin()) ? 'instagram_business_manage_insights' : INSIGHTS);
  if (!grant)
    return unchecked('Meta does not list this token’s permissions. The container check shows whether it may publish.');
  const needed = NEEDS.filter(([, , isNeeded]) => graph.account.rules.some((rule) => isNeeded(rule, graph.account)));
  const missing = needed.filter(([permission]) => !grant.permissions.includes(permission));
  if (missing.length === 0 && !grant.permissions.includes(INSIGHTS)) return warnOfMissingInsights(INSIGHTS);
  if (missing.length === 0)
    return ok(`The token has ${[...new Set(needed.map(([permission]) => permission))].join(', ') || 'all it needs'}.`);
  const list = missing.map(([permission, purpose]) => `${permission} (for ${purpose})`).join(' and ');
  return failed(`The token lacks ${list}. Add that to the Meta app’s configuration, and make a new token.`);
}
