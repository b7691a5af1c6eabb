import * as z from 'zod';
import type { Renderer } from '../../../domain/compose/renderer.ts';
import type { Wording } from '../../../domain/language/reason.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import { externalIdOf } from '../../../services/discourse/personal-messages.ts';
import { isForumRefusal } from '../../../services/discourse/refusal.ts';
import { postResponse } from '../../../services/discourse/responses.ts';
import { createPost } from '../../../services/discourse/writes.ts';
import { drawTestPicture } from '../../publish/test-picture.ts';
import { withPoll } from '../bot-post.ts';
import { type Marker, withMarker } from '../marker.ts';
import { uploadToForum } from '../preview-pictures.ts';

/** The test message has the parts of a preview. It links to no post, so a running bridge takes it for no job's thread. */

export interface TrialMessage {
  /** The id by which the forum finds the message. */
  id: string;
  group: string;
  /** The picture's Markdown, unless the forum refused the upload. */
  picture: string | undefined;
  hasPoll: boolean;
}

export interface SentMessage extends TrialMessage {
  postId: number;
  topicId: number;
  marker: Marker;
  /** The forum's reason, if it took the message only without the poll. */
  pollRefusal?: string;
}

const heldResponse = z.object({ action: z.literal('enqueued') });

export async function uploadTrialPicture(forum: Forum, renderer: Renderer, { say }: Wording): Promise<string> {
  const file = await drawTestPicture({ renderer }, { title: say('trialTitle'), text: '' });
  return uploadToForum(forum, file, 'test', 'Slide');
}

export async function sendTrialMessage(forum: Forum, message: TrialMessage, wording: Wording): Promise<SentMessage> {
  const { say } = wording;
  const { id, group, picture, hasPoll } = message;
  const marker = { ...(hasPoll && { poll: {} }), at: forum.deps.clock.now() };
  const text = [say('trialText'), picture].filter(Boolean).join('\n\n');
  const folded = { summary: say('trialTitle'), typed: say('trialPoll') };
  let response: unknown;
  try {
    response = await createPost(forum, {
      archetype: 'private_message',
      target_recipients: group,
      external_id: externalIdOf(id),
      title: say('trialTitle'),
      raw: withMarker(marker, hasPoll ? withPoll(text, folded, { yes: say('trialYes'), no: say('trialNo') }) : text),
    });
  } catch (error) {
    if (!hasPoll || !isForumRefusal(error)) throw error;
    const sent = await sendTrialMessage(forum, { ...message, hasPoll: false }, wording);
    return { ...sent, pollRefusal: error.detail.forumSays ?? error.message };
  }
  if (heldResponse.safeParse(response).success) {
    throw new Error(
      'The forum holds the message for approval, so moderators would get no preview. Grant moderation to the bridge’s user, and reject the message in the review queue.',
    );
  }
  const post = postResponse.safeParse(response);
  if (post.success) return { ...message, marker, postId: post.data.id, topicId: post.data.topicId };
  throw new Error(`The forum’s response is not the new post (at "${post.error.issues[0]?.path.join('.')}").`);
}
