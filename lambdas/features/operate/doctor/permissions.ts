import type { Account, Rule } from '../../../domain/settings/schema.ts';
import type { Graph } from '../../../services/instagram/graph.ts';
import { readGrant } from '../../../services/instagram/identity.ts';
import { type CheckResult, failed, ok, unchecked } from './finding.ts';

const NEEDS: [permission: string, purpose: string, isNeeded: (rule: Rule, account: Account) => boolean][] = [
  ['instagram_basic', 'reading', () => true],
  ['instagram_content_publish', 'publishing', () => true],
  ['instagram_manage_comments', 'firstComment', (rule) => rule.firstComment !== undefined],
  ['instagram_manage_comments', 'comments', (_, account) => account.comments],
  ['instagram_manage_comments', 'linkOnComment', (rule) => rule.linkOnComment !== undefined],
  ['instagram_manage_contents', 'onRemoved: delete', (rule) => rule.onRemoved === 'delete'],
];

export async function checkPermissions(graph: Graph): Promise<CheckResult> {
  const grant = await readGrant(graph);
  if (!grant)
    return unchecked('Meta does not list this token’s permissions. The container check shows whether it may publish.');
  const needed = NEEDS.filter(([, , isNeeded]) => graph.account.rules.some((rule) => isNeeded(rule, graph.account)));
  const missing = needed.filter(([permission]) => !grant.permissions.includes(permission));
  if (missing.length === 0)
    return ok(`The token has ${[...new Set(needed.map(([permission]) => permission))].join(', ') || 'all it needs'}.`);
  const list = missing.map(([permission, purpose]) => `${permission} (for ${purpose})`).join(' and ');
  return failed(`The token lacks ${list}. Add that to the Meta app’s configuration, and make a new token.`);
}
