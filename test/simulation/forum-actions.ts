import { MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import { freshImage, lightboxImage, type Post, videoPlaceholder } from '../../sandbox/forum/forum.ts';
import { PostRefusedError } from '../../sandbox/forum/post-validation.ts';
import { categoryId, originalSlugOf } from './categories.ts';
import { isOnForum, type PostHistory, recordSnapshots } from './ground-truth.ts';
import { START } from './local-time.ts';
import { photoBytes, videoBytes } from './media.ts';
import { AUTHORS, TAG } from './scenario.ts';
import type { World } from './world.ts';

/** What members and moderators do on the forum. */

const DRAFT = 'Planned:';

type Media = Pick<PostHistory, 'contentId' | 'version' | 'isVideo' | 'isRefused'>;

function uploadMedia({ random, forum, scenario }: World, { isVideo, isRefused, ...label }: Media): string {
  const video = (index: number) =>
    videoPlaceholder(forum.addUpload({ bytes: videoBytes(label, index, isRefused), extension: 'mp4' }));
  if (isVideo) return video(0);
  const show = random.pick(freshImage, freshImage, lightboxImage);
  return Array.from({ length: random.pick(1, 1, 2, 3) }, (_, index) =>
    scenario.allFormats && random.happens(0.25)
      ? video(index)
      : show(forum.addUpload({ bytes: photoBytes(label, index, isRefused), extension: 'jpg' })),
  ).join('');
}

export function write(world: World, create: (text: { cooked: string; title: string; username: string }) => Post): Post {
  const { histories, random } = world;
  const isVideo = random.happens(world.scenario.videoRate);
  const media = {
    contentId: histories.length + 1,
    version: 1,
    isVideo,
    isRefused: random.happens(isVideo ? 0.12 : 0.03),
  };
  const cooked = uploadMedia(world, media);
  const post = create({
    cooked,
    title: `Content number ${media.contentId}`,
    username: random.among(AUTHORS.slice(0, world.scenario.asksConsent ? undefined : 2)) ?? '',
  });
  const writtenAt = world.now();
  histories.push({ ...media, post, writtenAt, isOld: writtenAt < START, isCopy: false, isLost: false, snapshots: [] });
  return post;
}

export function openTopic(world: World): void {
  const { random, forum } = world;
  const category = categoryId(random.pick('showcase', 'showcase', 'showcase', 'showcase', 'prints', 'lounge', 'staff'));
  const tags = random.happens(0.75) ? [TAG] : [];
  const uncommitted = world.isFaultPhase && random.happens(0.1);
  const { id } = write(world, (text) => forum.createTopic({ ...text, category, tags, uncommitted }));
  if (uncommitted) changeForumLater(world, `commit ${id}`, 2 * MINUTE, () => forum.commit(id));
}

/** Opens a topic that every rule selects. */
export function openSelectedTopic(world: World): void {
  changeForum(world, 'openSelectedTopic', () =>
    write(world, (text) => world.forum.createTopic({ ...text, category: categoryId('showcase'), tags: [TAG] })),
  );
}

const CREATIONS: Record<string, (world: World) => void> = {
  openTopic,
  openDraft(world) {
    const { forum } = world;
    const { topicId } = write(world, (text) =>
      forum.createTopic({ ...text, title: `${DRAFT} ${text.title}`, category: 'drafts', tags: [TAG] }),
    );
    changeForumLater(world, `publish draft ${topicId}`, 20 * MINUTE, () => {
      if (forum.topic(topicId).category?.slug === 'drafts') forum.publishDraft(topicId, categoryId('showcase'));
    });
  },
  sendMessage: (world) => write(world, (text) => world.forum.sendMessage({ ...text, tags: [TAG] })),
  skipIds: ({ forum, random }) => forum.skipIds(random.logUniform(10, 300)),
};

type Change = (world: World, history: PostHistory) => void;

/** The author changes the photos or the words. */
export const EDITS = {
  edit(world, history) {
    if (history.isCopy) return;
    // A restore can take a post back to an earlier version. No number is used for two versions.
    history.version = Math.max(...history.snapshots.map(({ version }) => version)) + 1;
    world.forum.edit(history.post.id, { cooked: uploadMedia(world, history) });
  },
  retitle: ({ forum }, { post }) => forum.edit(post.id, { title: `${post.topic.title} again` }),
} satisfies Record<string, Change>;

/** Each change takes a post out of public view, or changes what the post shows. */
export const RETRACTIONS: Record<string, Change> = {
  edit: EDITS.edit,
  remove(world, { post }) {
    world.forum.deletePost(post.id, world.random.pick('staff', 'author'));
    if (world.random.happens(0.3))
      changeForumLater(world, `recover ${post.id}`, 20 * MINUTE, () => world.forum.recover(post.id));
  },
  hide(world, { post }) {
    world.forum.hide(post.id);
    if (world.random.happens(0.3))
      changeForumLater(world, `unhide ${post.id}`, 20 * MINUTE, () => world.forum.unhide(post.id));
  },
  unlist: ({ forum }, { post }) => forum.unlist(post.topicId),
  restrict({ forum, random }, { post }) {
    if (post.topic.category) forum.moveTopic(post.topicId, random.pick('staff', 'drafts'));
  },
};

const CHANGES: Record<string, Change> = {
  ...RETRACTIONS,
  reply(world, { post }) {
    const type = world.random.pick('regular', 'regular', 'whisper');
    write(world, ({ cooked, username }) => world.forum.reply(post.topicId, { cooked, username, type }));
  },
  retitle: EDITS.retitle,
  toggleTag({ forum }, { post }) {
    const others = post.topic.tags.filter((tag) => tag !== TAG);
    forum.setTags(post.topicId, post.topic.tags.includes(TAG) ? others : [TAG, ...others]);
  },
  move({ forum }, { post }) {
    const slug = originalSlugOf(post.topic);
    if (slug) forum.moveTopic(post.topicId, categoryId(slug === 'showcase' ? 'lounge' : 'showcase'));
  },
  copy({ forum, random, histories }, history) {
    const { post } = history;
    const target = random.among(histories.filter((other) => isOnForum(other) && other.post.topic !== post.topic));
    if (!target || post.number !== 1) return;
    // A known limit: the bridge recognises a copy by its date, and publishing a draft changes that date.
    if ([post, target.post].some(({ topic }) => topic.title.startsWith(DRAFT))) return;
    histories.push({
      ...history,
      post: forum.moveFirstPost(post.topicId, target.post.topicId),
      writtenAt: forum.now(),
      isCopy: true,
      snapshots: [],
    });
  },
};

/** Runs an action on the forum, and then records a snapshot of every post. */
export function changeForum(world: World, name: string, action: () => void): void {
  const count = world.histories.length;
  action();
  recordSnapshots(world.histories, world.forum);
  world.changedAt = world.now();
  const written = world.histories.slice(count).map(({ post, contentId }) => {
    const { id, category, tags } = post.topic;
    return `: post ${post.id} (content ${contentId}) in topic ${id}, ${category?.slug ?? 'a message'} [${tags}]`;
  });
  world.trace?.(`FORUM ${name}${written}`);
}

function changeForumLater(world: World, name: string, most: number, action: () => void): void {
  world.scheduleOnForum(world.random.logUniform(2 * SECOND, most), () => changeForum(world, name, action));
}

export function changeRandomly(world: World, changes: Record<string, Change>, history: PostHistory | undefined): void {
  const [name, action] = world.random.among(Object.entries(changes)) ?? [];
  if (history && isOnForum(history)) changeForum(world, `${name} ${history.post.id}`, () => action?.(world, history));
}

export function randomForumAction(world: World): void {
  const { random, histories } = world;
  if (histories.length < 2 || random.happens(0.3)) changeForum(world, 'openTopic', () => openTopic(world));
  else if (random.happens(0.7)) changeRandomly(world, CHANGES, random.among(histories));
  else {
    const [name = '', begin] = random.among(Object.entries(CREATIONS)) ?? [];
    changeForum(world, name, () => begin?.(world));
  }
}

/** Returns undefined if the forum refuses the text. */
export function tryToWrite<T>(write: () => T): T | undefined {
  try {
    return write();
  } catch (error) {
    if (error instanceof PostRefusedError) return undefined;
    throw error;
  }
}
