import { DAY } from '../time.ts';
import type { Job } from './job.ts';
import type { Publication, Story } from './publication.ts';

/** Instagram removes a story after this time. */
const STORY_LIFETIME = DAY;

export const mayBeLive = (story: Story | undefined, now: number): story is Extract<Story, { state: 'sent' }> =>
  story?.state === 'sent' && story.goneAt === undefined && now < story.deadline + STORY_LIFETIME;

export const withoutPendingStory = (publication: Publication): Publication =>
  publication.story?.state === 'pending' ? { ...publication, story: undefined } : publication;

/** Changes the publication that was made from this container, wherever the job now keeps it. */
export function changePublication(job: Job, containerId: string, change: Partial<Publication>): Job {
  const apply = (each: Publication) => (each.intent.containerId === containerId ? { ...each, ...change } : each);
  const { status } = job;
  return {
    ...job,
    status: 'publication' in status ? { ...status, publication: apply(status.publication) } : status,
    previousPublications: job.previousPublications.map(apply),
  };
}
