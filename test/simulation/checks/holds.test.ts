import { expect, it } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../../lambdas/domain/time.ts';
import { START } from '../local-time.ts';
import { holds } from './holds.ts';

/** A job is held because of the quota, which has counted a story of another job. */
function violationsFor({ storyAt, recordedId }) {
  const intent = { containerId: 'container', at: START, deadline: START + MINUTE };
  const httpCalls = ['/container', '/media'].map((path) => ({ method: 'GET', path, status: 200 }));
  const held = { id: '2', accountId: 'main', status: { state: 'held', intent }, reason: { code: 'countedInQuota' } };
  const publication = { story: { state: 'sent', mediaId: recordedId } };
  const jobWrites = [
    { job: { id: '1', accountId: 'main', status: { state: 'published', publication } }, at: START },
    { job: held, at: START + HOUR, by: { httpCalls } },
  ];
  const instagram = { feed: () => [], stories: () => [{ id: 'story', timestamp: storyAt }] };
  return [...holds({ instagram, recording: { jobWrites, invocations: [] } }, { id: 'main' }, [])];
}

it.each([
  ['went out seconds before the job', { storyAt: START - 4 * SECOND, recordedId: 'story' }],
  ['went out late, after an unclear response', { storyAt: START + MINUTE, recordedId: undefined }],
])('accepts a held job if the story %s', (_, story) => {
  expect(violationsFor(story)).toEqual([]);
});

it.each([
  ['was sent after the job', { storyAt: START + MINUTE, recordedId: 'story' }],
  ['went out well before the job', { storyAt: START - MINUTE, recordedId: undefined }],
])('reports a held job if the story %s', (_, story) => {
  expect(violationsFor(story)).toEqual([expect.stringMatching(/^Job 2 was held needlessly/)]);
});
