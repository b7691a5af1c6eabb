import type { Reach } from '../bridge/bridge.ts';
import type { Easel, MediaFile, Studio } from '../compose/studio.ts';
import { Forum } from '../discourse/forum.ts';
import { download } from '../discourse/uploads.ts';
import type { Content } from '../job/content.ts';
import { Setback } from '../job/setback.ts';
import type { Account } from '../settings/schema.ts';
import { type Draft, draft, type NoDraft } from './draft.ts';

export function openEasel(reach: Reach & { studio: Studio }, content: Content): Promise<Easel> {
  const forum = new Forum(reach);
  return reach.studio.open(content, (source, limit) => download(forum, source, content.isPrivate, limit));
}

/** Draws each slide and hands it to `keep`, while its file is still there. */
export async function drawSlides<T>(
  reach: Reach & { studio: Studio },
  content: Content,
  keep: (file: MediaFile, index: number) => Promise<T>,
): Promise<T[]> {
  const easel = await openEasel(reach, content);
  const drawn = content.slides.map(async (_, index) => keep(await easel.render(index), index));
  await Promise.allSettled(drawn);
  await easel.close();
  return Promise.all(drawn);
}

/** What would be published, by the code that publishes, or why nothing would. It needs no ledger and no token. */
export async function preview<T>(
  reach: Reach & { studio: Studio },
  account: Account,
  postId: number,
  keep: (file: MediaFile, index: number) => Promise<T>,
): Promise<(Draft & { kept: T[] }) | NoDraft> {
  try {
    const current = await draft(reach, account, postId, false);
    return 'reason' in current ? current : { ...current, kept: await drawSlides(reach, current.content, keep) };
  } catch (error) {
    if (error instanceof Setback && error.kind === 'permanent') return { reason: error.message };
    throw error;
  }
}
