import { createHash } from 'node:crypto';
import { type ComposeInput, compose } from '../../../../lambdas/domain/compose/compose.ts';
import { describeReason, ENGLISH_WORDING } from '../../../../lambdas/domain/language/reason.ts';
import { checkSettings } from '../../../../lambdas/domain/settings/load.ts';
import { settingsSchema } from '../../../../lambdas/domain/settings/schema.ts';

export const FORUM = 'https://forum.example.com';

export interface PostOptions {
  cooked?: string;
  title?: string;
  name?: string;
  id?: number;
  tags?: string[];
  handle?: string;
  locale?: string;
  event?: object;
  rule?: object;
  forum?: object;
  /** Leaves the templates unchecked, as a deployed function does. */
  unchecked?: boolean;
}

export function createComposeInput(given: PostOptions): ComposeInput {
  const { cooked = '<p>Oiled twice.</p>', title = 'A walnut bowl', name, id = 7, tags = [], handle } = given;
  const input = {
    forum: { url: FORUM, ...given.forum },
    accounts: { main: { id: '17841400000000001' } },
    rules: [{ wholeForum: true, ...given.rule }],
  };
  const settings = given.unchecked ? settingsSchema.parse(input) : checkSettings(input);
  const [account] = settings.accounts;
  const author = { userId: 1, username: 'turner', name, likes: 0, trustLevel: 1, staff: false };
  return {
    settings,
    account,
    rule: account.rules[0],
    post: {
      ...author,
      id,
      topicId: id,
      number: 1,
      createdAt: 0,
      updatedAt: 0,
      cooked,
      event: given.event,
      ineligibleReason: undefined,
    },
    topic: { id, title, categoryId: 1, tags, ineligibleReason: undefined },
    site: {
      title: 'Woodshop',
      logoUrl: `${FORUM}/logo.png`,
      background: '#112233',
      color: '#ffffff',
      locale: given.locale,
    },
    wording: ENGLISH_WORDING,
    category: 'Showcase',
    isPrivate: false,
    handle,
  };
}

export function composeContent(given: PostOptions) {
  const composition = compose(createComposeInput(given));
  if ('reason' in composition) throw new Error(describeReason(composition.reason));
  return { ...composition.content, notes: composition.content.notes.map(describeReason), body: composition.body };
}

export const captionOf = (caption: string, given: PostOptions = {}) =>
  composeContent({ ...given, rule: { caption } }).caption;

export function upload(
  seed: string,
  width = 1600,
  height = 1200,
  extension = 'jpeg',
  root = `${FORUM}/uploads/default`,
) {
  const sha1 = createHash('sha1').update(seed).digest('hex');
  const url = `${root}/original/2X/${sha1[0]}/${sha1}.${extension}`;
  const thumbnailUrl = `${root}/optimized/2X/${sha1[0]}/${sha1}_2_666x500.${extension}`;
  const file = { bytes: Buffer.alloc(9000), thumbnail: Buffer.alloc(0), secure: false, owner: undefined };
  return {
    ...file,
    url,
    thumbnailUrl,
    shortUrl: '/uploads/short-url/a.jpeg',
    sha1,
    base62: 'a',
    extension,
    width,
    height,
  };
}

export const emoji = (name: string) =>
  `<img src="/images/emoji/twitter/x.png?v=12" title=":${name}:" class="emoji" alt=":${name}:" width="20" height="20">`;
