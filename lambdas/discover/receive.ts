import type { Workshop } from '../bridge/bridge.ts';
import { work } from '../publish/work.ts';
import type { Message } from '../store/queue.ts';
import { keepComments } from '../watch/audience.ts';
import { followHint } from './hints.ts';

/** Hands a queue message to the use case that it is for. */
export function receive(workshop: Workshop, message: Message): Promise<void> {
  switch (message.kind) {
    case 'post':
    case 'topic':
      return followHint(workshop, message);
    case 'comments':
      return keepComments(workshop, message.mediaId, message.comments);
    default:
      return work(workshop, message);
  }
}
