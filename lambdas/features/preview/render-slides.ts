import type { MediaFile, Renderer, RenderSession } from '../../domain/compose/renderer.ts';
import { BridgeError } from '../../domain/errors.ts';
import type { Content } from '../../domain/job/content.ts';
import { requirePictureOrChosenCard } from '../../domain/job/unusable-uploads.ts';
import { type Reason, withDetails } from '../../domain/language/reason.ts';
import { reasonOfError } from '../../domain/refusals.ts';
import type { ClientDeps } from '../../services/deps.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { download } from '../../services/discourse/uploads.ts';

export async function startRendering(
  deps: ClientDeps & { renderer: Renderer },
  content: Content,
): Promise<RenderSession> {
  requirePictureOrChosenCard(content);
  const forum = new Forum(deps);
  return deps.renderer.open(content, (source, limit) => download(forum, source, content.isPrivate, limit));
}

/** A slide's index, or one of the pictures that are not slides. */
export type ContentPart = number | 'cover' | 'story';

export interface RenderedContent<T> {
  slides: T[];
  cover: T | undefined;
  story: T | undefined;
  /** What was found in the files, such as a video's unusual frame rate. */
  notes: Reason[];
}

/** The publisher sends a post whose story cannot be drawn, so a preview only notes that. */
async function renderStoryOrNote(session: RenderSession, notes: Reason[]): Promise<MediaFile | undefined> {
  try {
    return await session.renderStory();
  } catch (error) {
    if (!(error instanceof BridgeError) || error.kind !== 'permanent' || error.detail.request) throw error;
    notes.push(withDetails({ code: 'storyUndrawable' }, reasonOfError(error)));
    return undefined;
  }
}

/** Draws all that a post publishes, and hands each file to `keep`. One file at a time, so that videos do not fill the disk. */
export async function renderContent<T>(
  deps: ClientDeps & { renderer: Renderer },
  content: Content,
  keep: (file: MediaFile, part: ContentPart) => Promise<T>,
): Promise<RenderedContent<T>> {
  const session = await startRendering(deps, content);
  try {
    const slides: T[] = [];
    const notes: Reason[] = [];
    for (const index of content.slides.keys()) {
      const file = await session.render(index);
      notes.push(...(file.notes ?? []));
      slides.push(await keep(file, index));
      await file.close?.();
    }
    const cover = content.cover && (await keep(await session.renderCover(), 'cover'));
    const storyFile = content.story && (await renderStoryOrNote(session, notes));
    const story = storyFile && (await keep(storyFile, 'story'));
    return { slides, cover, story, notes };
  } finally {
    await session.close();
  }
}
