import * as z from 'zod';
import { COMMENTS_KEPT, type Comment, shortenComment } from '../../domain/job/engagement.ts';
import type { Settings } from '../../domain/settings/schema.ts';
import { type Clock, SECOND } from '../../domain/time.ts';
import type { Message } from '../../services/queue.ts';

const unixSeconds = z.uint32();
const metaId = z.string().regex(/^\w{1,64}$/);

const change = z.object({
  field: z.literal('comments'),
  value: z.object({
    id: metaId.optional(),
    comment_id: metaId.optional(),
    parent_id: metaId.optional(),
    text: z.string().default(''),
    from: z.object({ id: z.string().optional(), username: z.string().optional() }).optional(),
    media: z.object({ id: metaId }),
  }),
});

/** Meta's examples differ. A change may be in `changes` or on the entry itself, and the payload may be an array. */
const notification = z.object({
  entry: z.array(
    z.looseObject({ time: unixSeconds.optional().catch(undefined), changes: z.array(z.unknown()).optional() }),
  ),
});
const delivery = z.union([z.array(notification), notification.transform((one) => [one])]);

/** Returns one message for each post with new comments. Other fields and the accounts' own comments are ignored. */
export function parseMetaWebhook(
  payload: unknown,
  { settings, clock }: { settings: Settings; clock: Clock },
): Message[] | undefined {
  const entries = delivery.safeParse(payload).data?.flatMap(({ entry }) => entry);
  if (!entries) return undefined;
  const byMedia = new Map<string, Comment[]>();
  for (const entry of entries) {
    for (const each of entry.changes ?? [entry]) {
      const value = change.safeParse(each).data?.value;
      const id = value?.id ?? value?.comment_id;
      if (!value || !id || settings.accounts.some((account) => account.id === value.from?.id)) continue;
      const comment = {
        id,
        text: value.text,
        username: value.from?.username ?? '',
        // This function does not check its clock, so Meta's time is the safer one.
        at: entry.time === undefined ? clock.now() : entry.time * SECOND,
        parentId: value.parent_id,
      };
      byMedia.set(
        value.media.id,
        [...(byMedia.get(value.media.id) ?? []), shortenComment(comment)].slice(-COMMENTS_KEPT),
      );
    }
  }
  return [...byMedia].map(([mediaId, comments]) => ({ kind: 'comments', mediaId, comments }));
}
