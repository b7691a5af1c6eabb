import type { MediaFile } from '../../domain/compose/renderer.ts';
import { hashOf } from '../../domain/hash.ts';
import type { Content } from '../../domain/job/content.ts';
import { drawUsable } from '../../domain/job/unusable-uploads.ts';
import type { Wording } from '../../domain/language/reason.ts';
import type { PublisherDeps } from '../../services/deps.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { uploadPicture } from '../../services/discourse/upload-picture.ts';
import { renderContent } from '../preview/render-slides.ts';
import type { Thread } from './thread-item.ts';

/** About the width of a phone. A tap shows the full picture. */
const SHOWN_WIDTH = 360;

type Pictures = NonNullable<Thread['pictures']>;

/** A video is the forum's own upload already, so it is played from there. */
const videoMarkdown = (source: string, alt: string) =>
  `![${alt}|video](<${new URL(source).href.replace(/[<>\\]/g, encodeURIComponent)}>)`;

export const uploadToForum = (forum: Forum, file: MediaFile, name: string, alt: string): Promise<string> =>
  uploadPicture(forum, file, { fileName: `${name}.jpg`, alt, shownWidth: SHOWN_WIDTH });

/**
 * Draws the pictures as they will be published, and uploads them to the forum. Each video is checked, so that a
 * moderator learns of a problem before approving. `known` is reused if nothing has changed.
 */
export async function uploadPreviewPictures(
  deps: PublisherDeps,
  content: Content,
  known: Pictures | undefined,
  { say }: Wording,
): Promise<Pictures> {
  const { slides, cover, story, drawingHash, style } = content;
  const hash = hashOf(
    slides.map(({ fingerprint }) => fingerprint),
    drawingHash,
    style.code,
    cover?.fingerprint,
    story,
  );
  if (known?.hash === hash) return known;

  const forum = new Forum(deps);
  const { drawn, unusable } = await drawUsable(content, (usable) =>
    renderContent(deps, usable, async (file, part) => {
      if (typeof part === 'string')
        return uploadToForum(forum, file, part, say(part === 'cover' ? 'altCover' : 'altStory'));
      const slide = usable.slides[part];
      return slide?.kind === 'video'
        ? videoMarkdown(slide.source, say('altVideo'))
        : uploadToForum(forum, file, `slide-${part + 1}`, say('altSlide'));
    }),
  );
  return { hash, markdown: drawn.slides, cover: drawn.cover, story: drawn.story, notes: drawn.notes, unusable };
}
