import { selectAll } from 'css-select';
import type { AnyNode, Element } from 'domhandler';
import { parseDocument } from 'htmlparser2';
import { type Content, contentKey, fingerprint, type Slide } from '../job/content.ts';
import type { Post, Site, Topic } from '../job/post.ts';
import type { Account, Rule, Settings } from '../settings/schema.ts';

export interface Material {
  settings: Settings;
  account: Account;
  post: Post;
  topic: Topic;
  isPrivate: boolean;
  rule: Rule;
  site: Site;
  /** The category's name. */
  category: string;
  /** The author's Instagram field, as they typed it. */
  handle: string | undefined;
}

/** `body` fingerprints the post's own words and uploads, whatever its id and topic. */
export type Composition = { content: Content; body: string } | { reason: string };

const PHOTOS = 'img[src*="/original/"]:not(.emoji, aside *), a.lightbox:not(aside *)';

export function compose({ settings, account, post, topic, isPrivate, rule }: Material): Composition {
  const [photo] = selectAll<AnyNode, Element>(PHOTOS, parseDocument(post.cooked));
  if (!photo) return { reason: 'The post has no photo.' };
  const source = new URL(photo.attribs.href ?? photo.attribs.src ?? '', settings.forum.url).href;
  const slides: Slide[] = [{ kind: 'photo', source, fingerprint: /[\da-f]{40}/.exec(source)?.[0] ?? source }];
  const caption = `${topic.title.replace(/[@#]/g, '')}\n\nBy ${post.username}\n${settings.forum.url}/p/${post.id}`;
  const content = { caption, slides, isPrivate, notes: [], look: { fit: rule.fit, code: `P${post.id}` } };
  return {
    content: { ...content, key: contentKey(account.id, post.id, content) },
    body: fingerprint(slides[0]?.fingerprint),
  };
}
