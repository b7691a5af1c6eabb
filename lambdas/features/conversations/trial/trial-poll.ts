import * as z from 'zod';
import type { Post } from '../../../domain/forum.ts';
import { SECOND } from '../../../domain/time.ts';
import { NotAccessible } from '../../../services/discourse/client.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import type { GroupMember } from '../../../services/discourse/group-members.ts';
import { type CheckResult, failed, ok, unchecked, warning } from '../../operate/doctor/finding.ts';
import type { SentMessage } from './send-trial-message.ts';

/** All of a forum's keys share 60 requests a minute. */
const READ_EVERY = 5 * SECOND;
const ROUTE = 'GET /posts/ID.json';
const NO_TAP = 'A tap would decide nothing.';
const TYPED = 'Moderators decide with typed replies instead.';

/** Real work reads only the voters. These fields show whether a poll without voters has no votes, or hides them. */
const pollResponse = z
  .object({
    polls: z
      .array(
        z.object({
          public: z.boolean().nullish(),
          options: z.array(z.object({ votes: z.number().nullish() })),
        }),
      )
      .nullish(),
  })
  .transform(({ polls }) => polls?.[0]);

const fetchPoll = (forum: Forum, postId: number) => forum.require(`/posts/${postId}.json`, pollResponse);

export const explainMissingPoll = ({ pollRefusal }: SentMessage): CheckResult =>
  warning(
    pollRefusal === undefined
      ? `GET /site/settings.json does not say poll_enabled: true. ${TYPED} For one tap, turn on the site setting "poll enabled".`
      : `POST /posts.json took the message only without its poll. ${TYPED} The forum said: ${pollRefusal}`,
  );

export async function checkPoll(forum: Forum, post: Post): Promise<CheckResult> {
  if (!post.cooked.includes('data-poll-option-id'))
    return failed(`The post’s cooked has no poll, although the forum says that polls are on. ${NO_TAP}`);
  if (!post.votes) return failed(`GET /t/ID/posts.json gives the post without readable polls. ${NO_TAP}`);
  const poll = await fetchPoll(forum, post.id);
  if (poll?.options.length !== 2) return failed(`${ROUTE} does not give a poll with two options. ${NO_TAP}`);
  return poll.public
    ? ok('The post has a public poll with two options.')
    : failed(`${ROUTE} gives the poll without public: true, so the forum names no voters. ${NO_TAP}`);
}

/** The bridge's key may not vote, so only a person's tap can show that the forum names the voter. */
export async function checkVoters(
  forum: Forum,
  postId: number,
  members: GroupMember[] | undefined,
  until: number,
): Promise<CheckResult> {
  const { clock } = forum.deps;
  while (!(await fetchPoll(forum, postId))?.options.some(({ votes }) => votes)) {
    if (clock.now() >= until)
      return unchecked('Nobody has voted. To check a vote, run this on a terminal, and tap an option while it waits.');
    await clock.sleep(READ_EVERY);
  }
  const post = await forum.post(postId, 'bridge');
  const [vote] = (!(post instanceof NotAccessible) && post.votes) || [];
  if (!vote) return failed(`${ROUTE} counts a vote, but names nobody in polls[].preloaded_voters. ${NO_TAP}`);
  const { username, userId, isYes } = vote;
  if (members && !members.some(({ id }) => id === userId))
    return warning(`${username} voted, but is not in the group. On a preview, that vote would not count.`);
  return isYes
    ? ok(`${username} voted "I can see the picture".`)
    : warning(`${username} voted "I cannot see the picture". If that was not the tap, the options are out of order.`);
}
