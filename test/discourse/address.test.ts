import { expect, it } from 'vitest';
import { findPostId } from '../../lambdas/discourse/address.ts';
import { Forum } from '../../lambdas/discourse/forum.ts';
import { openStage } from '../stage.ts';

it('finds the post that a person means', async () => {
  const stage = await openStage({ sandboxForum: { subfolder: '/forum' }, running: false });
  stage.forum.skipIds(100);
  const first = stage.photoPost();
  for (let done = 0; done < 25; done++) stage.photoReply(first);
  const url = stage.forum.baseUrl;
  const find = (typed: string) => findPostId(new Forum(stage.workshop), typed);

  const meanings = {
    ' 102 ': 102,
    P102: 102,
    [`${url}/p/102`]: 102,
    [`${url}/t/1`]: 101,
    [`${url}/t/1/2`]: 102,
    [`${url}/t/photo-1/1?u=alice`]: 101,
    [`${url}/t/2026-photos/1`]: 101,
    [`${url}/t/photo-1/1/25`]: 125,
  };
  for (const [typed, id] of Object.entries(meanings)) expect(await find(typed), typed).toBe(id);
  await expect(find('sunset')).rejects.toThrow('is not a post’s id');
  await expect(find('http://127.0.0.1:1/t/1')).rejects.toThrow('is not on the forum');
  await expect(find(`${url}/t/gone/9`)).rejects.toThrow('no topic');
});
