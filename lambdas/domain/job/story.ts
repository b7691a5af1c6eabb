import { DAY } from '../time.ts';
import type { Job } from './job.ts';
import type { Intent, Publication, Story } from './publication.ts';

/** Instagram removes a story after this time. */
const STORY_LIFETIME = DAY;

export const mayBeLive = (story: Story | undefined, now: number): story is Extract<Story, { state: 'sent' }> =>
  story?.state === 'sent' && story.goneAt === undefined && now < story.deadline + STORY_LIFETIME;

/** The story of a new publication. An undone answer neither repeats a story nor brings back one that was dropped. */
export function storyFor({ beforeUndo, content }: Job, { containerId }: Intent): Story | undefined {
  const undone = beforeUndo?.publication;
  if (undone?.intent.containerId === containerId || undone?.story?.state === 'sent') return undone.story;
  return content?.story && { state: 'pending', attempts: 0, notBefore: 0 };
}

export const withoutPendingStory = (publication: Publication): Publication =>
  publication.story?.state === 'pending' ? { ...publication, story: undefined } : publication;

/** Changes the publication that was made from this container, wherever the job now keeps it. */
export function changePublication(job: Job, containerId: string, change: Partial<Publication>): Job {
  const apply = (each: Publication) => (each.intent.containerId === containerId ? { ...each, ...change } : each);
  const { status, beforeUndo } = job;
  return {
    ...job,
    status: 'publication' in status ? { ...status, publication: apply(status.publication) } : status,
    previousPublications: job.previousPublications.map(apply),
    beforeUndo: beforeUndo && { ...beforeUndo, publication: apply(beforeUndo.publication) },
  };
}
