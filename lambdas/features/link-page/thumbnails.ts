import { shortTitle } from '../../domain/compose/text/short-title.ts';
import { toServiceError } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import type { Content, Slide } from '../../domain/job/content.ts';
import { MINUTE } from '../../domain/time.ts';
import type { PublisherDeps } from '../../services/deps.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { uploadPicture } from '../../services/discourse/upload-picture.ts';
import { startRendering } from '../preview/render-slides.ts';
import type { Link } from './list-links.ts';

/** Two fit side by side on a phone. */
const SHOWN_WIDTH = 160;
/** The forum makes no small copy of a picture in a link. A phone's screen has about two pixels for each point. */
const WIDTH = 2 * SHOWN_WIDTH;
/** A download can take two minutes more, and the function must still have time to edit the page. */
const MAX_TIME = MINUTE;

/** The first published photo that the post still shows, or else a card with today's title. */
function chooseSlide(link: Link, { slides }: Content, forum: string): Slide {
  const photo = slides.find(({ kind, fingerprint }) => kind === 'photo' && link.post.cooked.includes(fingerprint));
  const card = { title: shortTitle(link.topic.title), text: '', author: link.post.username, forum };
  return photo ?? { kind: 'card', ...card, fingerprint: hashOf(card) };
}

async function uploadThumbnail(deps: PublisherDeps, content: Content): Promise<string> {
  const options = { fileName: 'thumbnail.jpg', alt: content.style.code, shownWidth: SHOWN_WIDTH };
  const session = await startRendering(deps, content);
  try {
    return await uploadPicture(new Forum(deps), await session.render(0, WIDTH), options);
  } finally {
    await session.close();
  }
}

export interface Thumbnails {
  /** The Markdown of each link's thumbnail, if it has one. */
  inOrder: (string | undefined)[];
  byHash: Record<string, string>;
  /** False if a later try may get more thumbnails. */
  isComplete: boolean;
}

/** Uploads the thumbnails that are not in `known`. A thumbnail that fails is left out, so that it holds up no removal. */
export async function uploadThumbnails(
  deps: PublisherDeps,
  links: Link[],
  known: Record<string, string>,
): Promise<Thumbnails> {
  const { clock, telemetry } = deps;
  const { title: forumTitle } = await new Forum(deps).site();
  const result: Thumbnails = { inOrder: [], byHash: {}, isComplete: true };
  let until = clock.now() + MAX_TIME;
  for (const [index, link] of links.entries()) {
    const { content } = link.job;
    if (!content) continue;
    const slide = chooseSlide(link, content, forumTitle);
    const hash = hashOf(link.post.id, slide.fingerprint, WIDTH);
    let markdown = known[hash];
    if (!markdown && clock.now() >= until) result.isComplete = false;
    else if (!markdown) {
      markdown = await uploadThumbnail(deps, { ...content, slides: [slide] }).catch((caught: unknown) => {
        const error = toServiceError(caught);
        telemetry.log('warn', 'linkInBio', { postId: link.post.id, reason: error.message });
        if (error.kind !== 'permanent') result.isComplete = false;
        if (error.detail.retryAfter !== undefined) until = clock.now();
        return undefined;
      });
    }
    result.inOrder[index] = markdown;
    if (markdown) result.byHash[hash] = markdown;
  }
  return result;
}
