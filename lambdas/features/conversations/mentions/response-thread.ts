import * as z from 'zod';
import { BridgeError } from '../../../domain/errors.ts';
import type { Post } from '../../../domain/forum.ts';
import { hashOf } from '../../../domain/hash.ts';
import type { Wording } from '../../../domain/language/reason.ts';
import { MINUTE, SECOND } from '../../../domain/time.ts';
import type { Deps } from '../../../services/deps.ts';
import { Forum } from '../../../services/discourse/forum.ts';
import { inlineText, sayInMarkdown } from '../../../services/discourse/markdown.ts';
import { externalIdOf, findMessage, type PersonalMessage } from '../../../services/discourse/personal-messages.ts';
import { isForumRefusal } from '../../../services/discourse/refusal.ts';
import { fetchPosts } from '../../../services/discourse/topic-posts.ts';
import { createPost } from '../../../services/discourse/writes.ts';
import type { ItemKind } from '../../../services/ledger/item-store.ts';

const MAX_POSTS = 100;
/** The bot may be unable to see a deleted message. A search passes over this many numbers without a message. */
const MAX_GAP = 3;
const LEASE_DURATION = 3 * MINUTE;
/** No post is sent in the lease's last part, so that it has appeared before the next worker reads the thread. */
const LEASE_MARGIN = MINUTE;
/** No restore of the forum is as quick as this. */
const SEND_WITHIN = 30 * SECOND;

const stateSchema = z.object({
  version: z.number(),
  /** The number at which the search for the present message starts. */
  number: z.number(),
  /** Only one worker at a time writes a response. */
  leasedUntil: z.number().optional(),
});

type State = z.infer<typeof stateSchema>;

export const RESPONSE_THREAD_ITEM: ItemKind<State> = { prefix: 'responses', schema: stateSchema, idOf: () => '' };

/**
 * A reply has no idempotency key, so each response begins with a hidden marker that names its mention. The marker has
 * no date, because publishing a draft dates its posts anew. A restore that loses a post loses the response too.
 */
const MARKER_START = '<!-- responds-to ';
const markerOf = (mention: Post) => `${MARKER_START}${mention.id} -->`;

export const isResponse = ({ raw = '' }: Post): boolean => raw.startsWith(MARKER_START);

/** `message` is undefined if it has yet to be opened. */
interface Place {
  number: number;
  message: PersonalMessage | undefined;
}

/**
 * The running thread in which the moderators' mentions get their responses. It is a series of numbered personal
 * messages. The next message begins when one is full, closed, deleted or made public.
 */
export class ResponseThread {
  readonly #forum: Forum;

  constructor(
    private readonly deps: Deps,
    private readonly group: string,
    private readonly botId: number,
  ) {
    this.#forum = new Forum(deps);
  }

  async hasResponseTo(mention: Post): Promise<boolean> {
    // Release 0.2 opened a message for each mention.
    if (await findMessage(this.#forum, hashOf('mention', this.deps.settings.name, String(mention.id)))) return true;
    return this.#holdsResponse(await this.#findPresent((await this.#readState()).number), mention);
  }

  /** Posts the response, unless the mention has one by now. */
  async respond(mention: Post, text: string, wording: Wording): Promise<void> {
    const { ledger, clock } = this.deps;
    const url = `${this.#forum.url}/p/${mention.id}`;
    const source = sayInMarkdown(wording, { code: 'mentionRespondsTo', name: inlineText(mention.username), url });
    const raw = [markerOf(mention), text, source].join('\n\n');

    const store = ledger.store(RESPONSE_THREAD_ITEM);
    const stored = await this.#readState();
    const leasedUntil = clock.now() + LEASE_DURATION;
    const leased = (stored.leasedUntil ?? 0) <= clock.now() && (await store.trySave<State>({ ...stored, leasedUntil }));
    if (!leased) throw new BridgeError('transient', 'Another worker is responding to a mention.');
    const deadline = leasedUntil - LEASE_MARGIN;
    let state = leased;
    try {
      const present = await this.#findPresent(state.number);
      state.number = present.number;
      if (await this.#holdsResponse(present, mention)) return;
      if (present.message && !(await refusalOf(this.#reply(present, mention, raw, deadline)))) return;

      // A deleted message keeps its external id, so after a refusal the next number is tried.
      const first = present.message ? present.number + 1 : present.number;
      let refusal: BridgeError | undefined;
      for (let number = first; number < first + MAX_GAP; number++) {
        state = await store.save({ ...state, number });
        refusal = await refusalOf(this.#open(number, wording.say('mentionThreadTitle'), raw, deadline));
        if (!refusal) return;
      }
      // The forum refuses these words anywhere, so the present message stays in use.
      if (present.message) state.number = present.number;
      throw refusal;
    } finally {
      await store.trySave({ ...state, leasedUntil: undefined });
    }
  }

  async #readState(): Promise<State> {
    return (await this.deps.ledger.store(RESPONSE_THREAD_ITEM).get('')) ?? { version: 0, number: 0 };
  }

  #idOf(number: number): string {
    return hashOf('responses', this.deps.settings.name, this.group, number);
  }

  #find(number: number): Promise<PersonalMessage | undefined> {
    return findMessage(this.#forum, this.#idOf(number));
  }

  /** The forum decides which message is the present one, because the ledger may have gone back. */
  async #findPresent(start: number): Promise<Place> {
    let firstFree = start;
    for (let number = start; number < firstFree + MAX_GAP; number++) {
      const message = await this.#find(number);
      if (message?.isPrivate && message.postIds.length < MAX_POSTS) return { number, message };
      if (message) firstFree = number + 1;
    }
    return { number: firstFree, message: undefined };
  }

  /** A response has a higher id than its mention. Only such posts are read, so a long thread costs no more. */
  async #holdsResponse(present: Place, mention: Post): Promise<boolean> {
    for (let number = present.number, gap = 0; number >= 0 && gap <= MAX_GAP; number--) {
      const message = number === present.number ? present.message : await this.#find(number);
      gap = message ? 0 : gap + 1;
      if (!message) continue;
      const laterIds = message.postIds.filter((id) => id > mention.id);
      const later = await fetchPosts(this.#forum, message.id, laterIds);
      if (later.some(({ userId, raw }) => userId === this.botId && raw?.startsWith(markerOf(mention)))) return true;
      if (laterIds.length < message.postIds.length) return false;
    }
    return false;
  }

  /** A reply names its topic by id, and a restored forum gives that id to another topic, which may be public. */
  async #reply({ number, message }: Place, mention: Post, raw: string, deadline: number): Promise<void> {
    const sendBy = Math.min(this.deps.clock.now() + SEND_WITHIN, deadline);
    const confirmed = await this.#find(number);
    if (!confirmed?.isPrivate || confirmed.id !== message?.id)
      throw new BridgeError('transient', 'The bridge’s message is no longer on the forum as it was read.');
    const replyTo = mention.topicId === confirmed.id && { reply_to_post_number: mention.number };
    await createPost(this.#forum, { topic_id: confirmed.id, raw, ...replyTo }, sendBy);
  }

  async #open(number: number, title: string, raw: string, deadline: number): Promise<void> {
    if (!(await this.#forum.hasAdminApiKey()))
      throw new BridgeError('permanent', 'A message to a forum group needs DISCOURSE_API_KEY.');
    const external_id = externalIdOf(this.#idOf(number));
    const fields = { archetype: 'private_message', target_recipients: this.group, external_id, title, raw };
    await createPost(this.#forum, fields, deadline);
  }
}

/** Returns the error if the forum refused the write, which means that nothing was posted. */
async function refusalOf(write: Promise<void>): Promise<BridgeError | undefined> {
  try {
    await write;
    return undefined;
  } catch (error) {
    if (isForumRefusal(error)) return error;
    throw error;
  }
}
