import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import {
  categoriesResponse,
  feedResponse,
  postResponse,
  topicListResponse,
  topicResponse,
} from '../../../lambdas/services/discourse/responses.ts';

const FOLDER = new URL('../../../../shared/reference/data/discourse_api/', import.meta.url);
const recorded = (name: string): unknown => JSON.parse(readFileSync(new URL(`${name}.json`, FOLDER), 'utf8'));

describe.skipIf(!existsSync(FOLDER))('responses recorded from real forums', () => {
  it.each(['posts_latest', 'posts_before'])('%s is a feed whose every row can be read', (name) => {
    const rows = feedResponse.parse(recorded(name));
    expect(rows.length).toBeGreaterThan(0);
    expect(rows.filter(({ post }) => !post)).toEqual([]);
  });

  it.each(['latest', 'category_latest_topics'])('%s is a list of topics', (name) => {
    expect(topicListResponse.parse(recorded(name)).topics.length).toBeGreaterThan(0);
  });

  it('a post, a topic and the categories can be read', () => {
    expect(postResponse.parse(recorded('post')).cooked).not.toBe('');
    expect(topicResponse.parse(recorded('topic')).posts.length).toBeGreaterThan(0);
    expect(categoriesResponse.parse(recorded('categories')).category_list.categories.length).toBeGreaterThan(0);
  });
});

describe('a post’s likes', () => {
  const post = { id: 1, topic_id: 1, post_number: 1, post_type: 1, created_at: '2026-11-01T10:00:00Z' };

  it.each([
    [
      7,
      {
        actions_summary: [
          { id: 6, count: 1 },
          { id: 2, count: 7 },
        ],
        reactions: [{ id: 'heart', count: 7 }],
      },
    ],
    [0, { actions_summary: [{ id: 2, can_act: true }], score: 40 }],
    [0, {}],
  ])('are %i for %j', (likes, fields) => {
    expect(postResponse.parse({ ...post, ...fields }).likes).toBe(likes);
  });
});
