import type { Graph } from '../../../services/instagram/graph.ts';
import { readGrant } from '../../../services/instagram/identity.ts';
import { findMessageRoute } from '../../../services/instagram/private-replies.ts';
import { type CheckResult, failed, unchecked } from './finding.ts';

const ROUTES = {
  instagram: 'Private replies go through the account, as Meta documents for Instagram Login.',
  facebook: 'Private replies go through the account’s Facebook Page, as Meta documents for Facebook Login.',
  unified: 'Private replies go through the account. That route is unproven for Unified Login.',
};

/** Only a follower's real comment can prove that a private reply arrives, so this check sends nothing. */
export async function checkPrivateReplies(graph: Graph): Promise<CheckResult> {
  const [{ login }, grant] = [await findMessageRoute(graph), await readGrant(graph)];
  if (login === 'unified' && grant && !grant.permissions.includes('instagram_manage_messages'))
    return failed(
      'The token cannot send private replies. Under Unified Login it needs instagram_manage_messages. Under Facebook Login it needs pages_messaging and the account’s Page. Add that, and make a new token.',
    );
  return unchecked(
    `${ROUTES[login]} To test it, switch the Meta app to Live, and comment the word on a new post from another account.`,
  );
}
