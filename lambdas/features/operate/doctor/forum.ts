import { anyRuleAllowsPrivate } from '../../../domain/rules/match.ts';
import { NotAccessible } from '../../../services/discourse/client.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import { basicInfoResponse, feedResponse } from '../../../services/discourse/responses.ts';
import { type CheckResult, failed, ok } from './finding.ts';

/** Reads the forum anonymously, as the bridge does to prove that a post is public. */
export async function checkForum(forum: Forum): Promise<CheckResult> {
  const info = await forum.get('/site/basic-info.json', basicInfoResponse, 'anonymous');
  const feed = await forum.get('/posts.json', feedResponse, 'anonymous');
  const name = info instanceof NotAccessible || !info.title ? forum.url : `"${info.title}" at ${forum.url}`;
  if (!(feed instanceof NotAccessible)) return ok(`${name} can be read.`);
  if (!feed.loginRequired) return failed(`${forum.url} refuses /posts.json. Check forum.url, with its subfolder.`);
  return anyRuleAllowsPrivate(forum.deps.settings.accounts)
    ? ok(`${name} requires login, so only rules with allowPrivate publish anything.`)
    : failed(`${name} requires login, so nothing on it is public. Set allowPrivate on a rule that names categories.`);
}
