import { positionIn } from '../media.ts';
import type { Check } from './publications.ts';

/** Unless a moderator chose the slides, a post has all its photos and videos, in the author's order. */
export const slideOrder: Check = function* ({ recording, allUploads }, _account, publications) {
  const uploads = allUploads()
    .map(({ bytes }) => String(bytes))
    .filter((text) => !text.startsWith('story'));
  for (const { post, postId, labels } of publications) {
    if (recording.forumCommands.some(({ thread, edits }) => thread?.postId === postId && edits?.slides)) continue;
    const label = ` ${labels[0]?.contentId} ${labels[0]?.version} `;
    const wanted = uploads.filter((text) => new RegExp(`(?:photo|video)${label}`).test(text));
    if (post.slides.map(({ bytes }) => bytes).join() !== wanted.join())
      yield `Post ${postId} went out with slides ${post.slides.map(({ bytes }) => positionIn(bytes) + 1)} of ${wanted.length}.`;
  }
};
