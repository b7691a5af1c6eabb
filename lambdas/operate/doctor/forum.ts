import { basicInfoAnswer, feedAnswer } from '../../discourse/answers.ts';
import { Refused } from '../../discourse/client.ts';
import type { Forum } from '../../discourse/forum.ts';
import { failed, ok, type Verdict } from './finding.ts';

/** As an anonymous visitor, which is how each post is proved public. */
export async function checkForum(forum: Forum): Promise<Verdict> {
  const info = await forum.get('/site/basic-info.json', basicInfoAnswer, 'anonymous');
  const feed = await forum.get('/posts.json', feedAnswer, 'anonymous');
  const name = info instanceof Refused || !info.title ? forum.url : `"${info.title}" at ${forum.url}`;
  if (!(feed instanceof Refused)) return ok(`${name} can be read.`);
  if (!feed.loginRequired) return failed(`${forum.url} refuses /posts.json. Check forum.url, with its subfolder.`);
  return forum.access.settings.accounts.some(({ rules }) => rules.some((rule) => rule.allowPrivate))
    ? ok(`${name} requires login, so only what rules with allowPrivate name is published.`)
    : failed(`${name} requires login, so nothing on it is public. Set allowPrivate on a rule that names categories.`);
}
