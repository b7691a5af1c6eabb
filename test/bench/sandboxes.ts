import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lightboxImage, startForum } from '../../sandbox/forum/forum.ts';
import { startInstagram } from '../../sandbox/instagram/instagram.ts';
import type { Photo } from './photos.ts';

export const ACCOUNT = '17841400000000001';
const TOKEN = 'EAAtokenOfTheBench';
const KEY = 'the-key-of-the-bench';
export const SECRETS = {
  INSTAGRAM_TOKEN_MAIN: TOKEN,
  INSTAGRAM_TOKEN_OTHER: TOKEN,
  DISCOURSE_WEBHOOK_SECRET: 'the-bench-hook-secret',
};
export const GRAPH_MS = 100;

/** A sandbox forum and Instagram, and settings for them. `now` is their clock, which may be ahead of real time. */
export async function openSandboxes(
  { forum: own = {}, rule = {}, account = {}, names = ['main'], ...more } = {},
  now = Date.now,
) {
  const site = await startForum({ now });
  const graph = await startInstagram({
    now,
    switches: { latencyMs: (_, phase) => (phase === 'before' ? GRAPH_MS : 0) },
  });
  const [{ forum }, { instagram }] = [site, graph];
  for (const slug of ['showcase', 'general']) forum.addCategory({ slug });
  if ('moderators' in more) {
    for (const username of ['bridge', 'mia']) forum.addUser({ username, moderator: true });
    forum.addGroup({ name: more.moderators, members: ['bridge', 'mia'], messageableBy: 'members' });
    const scopes = ['global:read', 'topics:write', 'uploads:create', 'posts:edit', 'revisions:modify'];
    forum.addKey({ key: KEY, username: 'bridge', scopes });
  }
  const accounts = names.map((name, index) => {
    const { id } = instagram.addAccount({ id: `${BigInt(ACCOUNT) + BigInt(index)}`, username: name, token: TOKEN });
    return [name, { id, graphUrl: graph.url, minGap: '0s', dailyLimit: 50, ...account }];
  });
  const folder = mkdtempSync(join(tmpdir(), 'bridge-bench-'));
  const settings = {
    name: 'bench',
    forum: { url: site.url, ...own },
    accounts: Object.fromEntries(accounts),
    rules: names.map((account) => ({ account, categories: ['showcase'], delay: '0s', ...rule })),
    ...more,
  };
  writeFileSync(join(folder, 'bridge.yaml'), JSON.stringify(settings));
  if ('moderators' in more) writeFileSync(join(folder, 'bridge.env'), `DISCOURSE_API_KEY=${KEY}\n`);

  return {
    forum,
    instagram,
    folder,
    settings,
    secrets: { ...SECRETS, ...('moderators' in more && { DISCOURSE_API_KEY: KEY }) },
    /** A new topic with that many photos, each a file of its own. */
    post({ bytes, ...facts }: Photo, count = 1, username = 'alice') {
      const upload = () =>
        forum.addUpload({ ...facts, bytes: Buffer.concat([bytes, Buffer.alloc(forum.uploads.size)]) });
      const photos = Array.from({ length: count }, () => lightboxImage(upload()));
      const cooked = `<p>${'It took a whole winter to dry, and a week to turn. '.repeat(10)}</p>${photos.join('')}`;
      return forum.createTopic({ title: `Bowl ${forum.topics.size + 1}`, category: 'showcase', cooked, username });
    },
    async close() {
      await Promise.all([site.close(), graph.close()]);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
