import { enqueueIfMatched } from '../enqueue-post.ts';
import type { PollRun } from '../poll-run.ts';
import { lastCheckOf, MAX_TOPIC_READS, readFirstPost, recordCheck, validCheckOf } from './checked-topics.ts';
import { readLikedLists } from './liked-lists.ts';
import type { LikesContext } from './likes-context.ts';

/** Selects the posts that have reached `likes.min`. A like makes no new post id, so the feed cannot show it. */
export async function selectLikedPosts(run: PollRun, context: LikesContext): Promise<void> {
  const { account, rule, state, selection, roundStartedAt } = context;
  if (state.sweptAt === roundStartedAt) return;
  const now = run.deps.clock.now();
  const { ranked, others, nextPage } = await readLikedLists(run, context, state.nextPage);
  const topics = [...ranked, ...others]
    .filter((topic) => !validCheckOf(context, topic, now))
    // Topics that are checked again and again must not keep the others waiting.
    .sort((a, b) => (lastCheckOf(context, a)?.at ?? 0) - (lastCheckOf(context, b)?.at ?? 0) || a.id - b.id);
  // If the run's requests are used up, the next round goes on. Reading the lists in every run would leave none for the sweeps.
  state.sweptAt = roundStartedAt;
  state.nextPage = nextPage;

  for (const topic of topics.slice(0, MAX_TOPIC_READS)) {
    const row = await readFirstPost(run, topic.id);
    if (row === 'unreadable') {
      recordCheck(context, topic, { at: now, result: 'unreadable' });
      continue;
    }
    const hasEnough = row !== undefined && row.post.likes >= (rule.likes.min ?? 0);
    const outcome = hasEnough ? await enqueueIfMatched(run, account, row, { ...selection, reopens: true }) : undefined;
    if (outcome?.result === 'backlogFull') return;
    const hasJob = outcome !== undefined && outcome.result !== 'notSelected';
    recordCheck(context, topic, { at: now, result: hasJob ? 'settled' : 'notSelected' });
  }
}
