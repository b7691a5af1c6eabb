import * as z from 'zod';
import { type Comment, mergeComments } from '../../domain/job/engagement.ts';
import type { Settings } from '../../domain/settings/schema.ts';
import type { Clock } from '../../domain/time.ts';
import type { Message } from '../../services/queue.ts';

const change = z.object({
  field: z.literal('comments'),
  value: z.object({
    id: z.string().optional(),
    comment_id: z.string().optional(),
    text: z.string().default(''),
    from: z.object({ id: z.string().optional(), username: z.string().optional() }).optional(),
    media: z.object({ id: z.string().regex(/^\w{1,64}$/) }),
  }),
});

/** Meta's examples differ. A change may be in `changes` or on the entry itself, and the payload may be an array. */
const notification = z.object({ entry: z.array(z.looseObject({ changes: z.array(z.unknown()).optional() })) });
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
      const comment = { id, text: value.text, username: value.from?.username ?? '', at: clock.now() };
      byMedia.set(value.media.id, mergeComments(byMedia.get(value.media.id), [comment]));
    }
  }
  return [...byMedia].map(([mediaId, comments]) => ({ kind: 'comments', mediaId, comments: comments.toReversed() }));
}
