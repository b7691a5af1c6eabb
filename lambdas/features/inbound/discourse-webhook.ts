import * as z from 'zod';
import type { Message } from '../../services/queue.ts';

const subject = z.object({ id: z.int().positive() }).optional();
const event = z.object({ post: subject, topic: subject });

/**
 * Reads only the id of the post or topic, which the bridge then fetches itself.
 * The rest is not trusted: webhooks also fire for personal messages, and can be replayed.
 */
export function parseDiscourseWebhook(payload: unknown): Message[] | undefined {
  const parsed = event.safeParse(payload).data;
  if (parsed?.post) return [{ kind: 'post', id: parsed.post.id }];
  if (parsed?.topic) return [{ kind: 'topic', id: parsed.topic.id }];
  return parsed && [];
}
