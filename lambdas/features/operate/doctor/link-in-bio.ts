import { publicForumUrl } from '../../../domain/settings/public-url.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import { NotAccessible } from '../../../services/discourse/client.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import { findLinkPage, findLinkPageCategory } from '../../../services/discourse/link-page-topic.ts';
import { feedResponse } from '../../../services/discourse/responses.ts';
import { keyUser } from './api-key.ts';
import { type CheckResult, failed, ok } from './finding.ts';

/** Checks what `linkInBio` needs, apart from the key's scopes. */
export async function checkLinkInBio(forum: Forum, account: Account, categoryName: string): Promise<CheckResult> {
  if (!(await forum.hasAdminApiKey()))
    return failed('linkInBio needs a key that an admin made. Set DISCOURSE_API_KEY.');
  const { username, staff } = await keyUser(forum);
  if (!staff) {
    return failed(
      `${username} is not a moderator, so it cannot unlist a topic or hide its edit history. Grant moderation on the user’s admin page.`,
    );
  }
  if ((await forum.get('/posts.json', feedResponse, 'anonymous')) instanceof NotAccessible)
    return failed('The forum requires login, so no visitor could read the page. Remove linkInBio from the settings.');

  const page = await findLinkPage(forum, account);
  if (!page) {
    const { name } = await findLinkPageCategory(forum, categoryName);
    return ok(`The bridge will create the topic in "${name}". \`status\` then gives its address.`);
  }
  const address = `${publicForumUrl(forum.deps.settings)}/t/${page.topicId}`;
  return (await forum.topic(page.topicId, 'anonymous')) instanceof NotAccessible
    ? failed(`Visitors cannot read ${address}. Move the topic to a public category.`)
    : ok(`Visitors can read ${address}. Put that address in the Instagram profile.`);
}
