import { expect, it } from 'vitest';
import { isRepeatOf } from '../../../lambdas/domain/job/publication.ts';
import { composePost } from '../../../lambdas/features/preview/compose-post.ts';
import { createInstagramClient } from '../../../lambdas/services/deps.ts';
import { readProfile } from '../../../lambdas/services/instagram/identity.ts';
import { createHarness } from '../../harness.ts';
import { inWords } from '../../in-words.ts';

async function setUp({ user = {}, isPublic = true } = {}) {
  const harness = await createHarness({
    forum: { userFields: { handle: 'Instagram' } },
    rules: [{ categories: ['showcase'], collaborate: true, minTrustLevel: 0 }],
  });
  harness.forum.addUserField({ name: 'Instagram', public: isPublic });
  harness.forum.addUser({ username: 'carol', fields: { Instagram: 'carol.art' }, ...user });
  harness.forum.addUser({ username: 'bridge', moderator: true });
  return {
    harness,
    useKey: () => harness.useKey({ username: 'bridge', access: 'read' }),
    async publish() {
      const post = harness.photoPost({ username: 'carol' });
      await harness.minute();
      const job = await harness.job(post);
      return { post, job, notes: inWords(job.content.notes).join(), published: harness.feed()[0] };
    },
  };
}

it('credits a newcomer whose profile is hidden from visitors', async () => {
  const { useKey, publish } = await setUp({ user: { trustLevel: 0 } });
  useKey();
  const { published, notes, job } = await publish();
  expect(published.parameters.caption).toContain('@carol.art');
  expect(notes).toBe('');
  expect(job.content.style.accent).toBe('#0088cc');
});

it.each([
  ['there is no key', { user: { trustLevel: 0 } }, false],
  ['the field is private', { user: { trustLevel: 0 }, isPublic: false }, true],
  ['the member hides their profile', { user: { hidesProfile: true } }, true],
])('uses no handle, and says so, if %s', async (_, options, hasKey) => {
  const { useKey, publish } = await setUp(options);
  if (hasKey) useKey();
  const { published, notes } = await publish();
  expect(JSON.stringify(published.parameters)).not.toContain('carol.art');
  expect(notes).toMatch(/profile is hidden/);
});

it('does not take a published post for changed when its newcomer’s handle becomes readable', async () => {
  const { harness, useKey, publish } = await setUp({ user: { trustLevel: 0 } });
  const { post, job } = await publish();
  useKey();
  const now = await composePost(harness.deps, harness.account(), post.id, 'rules');
  expect(now.content.caption).toContain('@carol.art');
  expect(isRepeatOf(job.status.publication, now.content, now.post.updatedAt)).toBe(true);
});

it.each(['invalid', 'permission'])('publishes without the collaborator after the unclear refusal %s', async (error) => {
  const { harness, publish } = await setUp();
  harness.instagram.switches.refusedHandles = { 'carol.art': error };
  const { published, notes } = await publish();
  expect(published.parameters.collaborators).toBeUndefined();
  expect(notes).toMatch(/refused @carol.art/);
});

it('never invites the account itself', async () => {
  const { harness, publish } = await setUp();
  const { username } = await readProfile(createInstagramClient(harness.deps, harness.account()));
  harness.forum.addUser({ username: 'carol', fields: { Instagram: username.toUpperCase() } });
  const { published, notes } = await publish();
  expect(published.parameters.collaborators).toBeUndefined();
  expect(notes).toMatch(/is the account that publishes/);
});
