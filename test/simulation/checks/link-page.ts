import { isIn } from '../../../lambdas/domain/job/job.ts';
import { isPublic, type PostHistory, snapshotsBetween } from '../ground-truth.ts';
import { SOLD_TAG } from '../scenario.ts';
import type { Check } from './publications.ts';

const MAX_LINKS = 24;

const linksIn = (text: string) => new Set([...text.matchAll(/\/p\/(\d+)\)/g)].map(([, id]) => Number(id)));

/** Each edit of the link page lists only published posts that a visitor could read while the page was being made. */
export const linkPagePrivacy: Check = function* ({ recording }, account, publications) {
  if (!account.linkInBio) return;
  for (const { httpCalls, startedAt } of recording.invocations) {
    for (const { body, sentAt } of httpCalls.filter(({ method, service }) => method === 'PUT' && service === 'forum')) {
      const wasPublic = (history: PostHistory) => {
        const snapshots = snapshotsBetween(history, startedAt, sentAt);
        return (
          snapshots.some((each) => isPublic({ ...each, isListed: true })) && snapshots.some(({ isListed }) => isListed)
        );
      };
      for (const id of linksIn(body)) {
        if (!publications.some(({ postId, history }) => postId === id && history && wasPublic(history)))
          yield `The link page listed post ${id}, which was not both public and published.`;
      }
    }
  }
};

/** After the run, the page lists the posts that are public and on Instagram, and no post that is gone from the forum or sold. */
export const linkPageContents: Check = function* ({ forum, recording, language }, account, publications) {
  if (!account.linkInBio) return;
  const pages = forum.posts.all().filter(({ raw }) => language.says(raw, 'linkPageIntroduction'));
  if (pages.length !== 1) yield `The forum has ${pages.length} link pages.`;
  const listed = linksIn(pages[0]?.raw ?? '');
  const wanted = publications.filter(({ history, job: id = '' }) => {
    const [job, last] = [recording.jobs.get(id), history?.snapshots.at(-1)];
    if (history?.post.topic.tags.includes(SOLD_TAG)) return false;
    return job && isIn(job, 'published') && !job.status.removal && !job.content?.isPrivate && last && isPublic(last);
  });
  for (const id of listed)
    if (!wanted.some(({ postId }) => postId === id)) yield `The link page still lists post ${id}.`;
  for (const { postId } of listed.size < MAX_LINKS ? wanted : [])
    if (!listed.has(postId)) yield `The link page lacks post ${postId}.`;
};
