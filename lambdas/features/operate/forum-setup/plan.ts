import { ForumWithKey } from './forum-admin.ts';
import type { ForumSetup } from './forum-setup.ts';
import { planGroup } from './plan-group.ts';
import { planKey } from './plan-key.ts';
import { planTag } from './plan-tag.ts';
import { planUser } from './plan-user.ts';
import { needsUser, type Step } from './step.ts';

const DEFAULT_USERNAME = 'instagram-bridge';

/** Compares the forum with the settings. It only reads. */
export async function planForumSetup(setup: ForumSetup): Promise<Step[]> {
  const { deps, admin, presentKey, confirm } = setup;
  const { forum, moderators, alerts, accounts } = deps.settings;
  const bridge = presentKey ? new ForumWithKey(deps, presentKey, forum.apiUsername) : undefined;
  const owner = await bridge?.owner();
  const ownName = owner && !owner.admin ? owner.username : undefined;
  const username = ownName ?? forum.apiUsername ?? DEFAULT_USERNAME;

  const steps: Step[] = await planUser(admin.forum, username, ownName !== undefined, confirm);
  for (const name of new Set([moderators, alerts.forumGroup])) {
    if (name) steps.push(...(await planGroup(admin, { name, decides: name === moderators }, confirm)));
  }
  for (const tag of new Set(accounts.flatMap(({ rules }) => rules.flatMap((rule) => rule.tags))))
    steps.push(await planTag(admin.forum, tag, confirm));
  steps.push(await planKey(setup, username, bridge && owner && { forum: bridge, owner }));
  const hasUser = steps[0]?.kind !== 'manual';
  return steps.map((step) => (hasUser || !needsUser(step) ? step : { ...step, kind: 'skipped' }));
}
