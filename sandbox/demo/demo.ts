import { randomUUID } from 'node:crypto';
import type { SettingsInput } from '../../lambdas/domain/settings/schema.ts';
import type { Environment } from '../../server/environment-secret-store.ts';
import { type Post, type SandboxForum, startForum } from '../forum/forum.ts';
import { type InstagramOptions, type SandboxInstagram, startInstagram } from '../instagram/instagram.ts';
import { commentWebhook } from '../instagram/webhook.ts';
import { findRepeat, writeTopic } from './member-post.ts';
import { createSampleIn, createSamples, DEMO_CATEGORIES, type Sample } from './samples.ts';
import { drawLogo, drawScene } from './scenes.ts';

export interface Demo {
  forum: SandboxForum;
  instagram: SandboxInstagram;
  settings: SettingsInput;
  secrets: Environment;
  /** Throws `PostRefusedError` where Discourse would refuse the reply. */
  replyAsModerator(topicId: number, text: string): Post;
  voteAsModerator(postId: number, option: number): void;
  /** Returns the signed request with which Meta tells of the comment. */
  commentAsFollower(mediaId: string, text: string): ReturnType<typeof commentWebhook>;
  /** Call this after the bridge's first poll. Posts that exist before then count as old, and are not published. */
  writeSamples(): Promise<void>;
  /** Writes a post in this language, which the bridge then asks the moderators about. */
  writeSampleIn(language: string): Promise<void>;
  close(): Promise<void>;
}

export const DEMO_BOT = 'bridge';
const MODERATOR = 'moderator';
const FOLLOWER = 'sample_follower';
const GROUP = 'instagram';
const BACKGROUND = '#12343b';
const ACCOUNT = { id: '17841400000000001', username: 'sandbox_trail_club', token: 'EAAsandboxtoken' };

async function writeSamples(forum: SandboxForum, samples: Sample[]): Promise<void> {
  for (const { pictures = {}, ...sample } of samples) {
    const files = Object.entries(pictures).map(async ([description, scene]) => ({
      name: `${description}.jpg`,
      bytes: await drawScene(scene),
    }));
    await writeTopic(forum, { ...sample, files: await Promise.all(files) });
  }
}

/** A sandbox forum and a sandbox Instagram, and the settings that join them. */
export async function startDemo({ now = Date.now, ...options }: InstagramOptions = {}): Promise<Demo> {
  const appSecret = randomUUID();
  const [site, graph] = await Promise.all([
    startForum({ title: 'Sandbox Trail Club', logRequests: false, now }),
    startInstagram({ logCalls: false, now, ...options }),
  ]);
  const { forum } = site;
  const { instagram } = graph;
  instagram.addAccount(ACCOUNT);
  forum.logo = forum.addUpload({ bytes: await drawLogo(BACKGROUND), extension: 'jpg' });
  for (const slug of Object.keys(DEMO_CATEGORIES)) forum.addCategory({ slug, restricted: slug === 'staff' });
  const members = [DEMO_BOT, MODERATOR];
  for (const username of members) forum.addUser({ username, moderator: true });
  forum.addGroup({ name: GROUP, members, messageableBy: 'members' });
  const { key } = forum.addKey({ username: DEMO_BOT, scopes: ['global:read', 'topics:write', 'uploads:create'] });

  return {
    forum,
    instagram,
    // A visitor should not have to wait for the bridge's own delays and limits. Instagram's quota still applies.
    settings: {
      name: 'sandbox',
      forum: {
        url: site.url,
        publicUrl: 'https://forum.example',
        apiUsername: DEMO_BOT,
        pollEvery: '1s',
        requestsPerMinute: 6000,
      },
      moderators: GROUP,
      accounts: { main: { id: ACCOUNT.id, graphUrl: graph.url, minGap: '0s', dailyLimit: 1000, comments: true } },
      rules: [
        { categories: ['showcase'], delay: '0s' },
        { categories: ['photos'], delay: '0s', approval: true },
      ],
      brand: { background: BACKGROUND, color: '#ffffff' },
    },
    secrets: { INSTAGRAM_TOKEN_MAIN: ACCOUNT.token, DISCOURSE_API_KEY: key, META_APP_SECRET: appSecret },
    replyAsModerator: (topicId, text) =>
      findRepeat(forum, (post) => post === forum.topics.get(topicId)?.posts.at(-1) && post.raw === text) ??
      forum.writeAs(MODERATOR, topicId, text),
    voteAsModerator: (postId, option) => forum.voteAs(MODERATOR, postId, option),
    commentAsFollower(mediaId, text) {
      const comment = instagram.addComment(mediaId, { text, username: FOLLOWER });
      return commentWebhook({ appSecret, accountId: ACCOUNT.id, mediaId, comment, sentAt: forum.now() });
    },
    writeSamples: () => writeSamples(forum, createSamples()),
    writeSampleIn: (language) => writeSamples(forum, [createSampleIn(language, 100 + forum.topics.size)]),
    close: async () => void (await Promise.all([site.close(), graph.close()])),
  };
}
