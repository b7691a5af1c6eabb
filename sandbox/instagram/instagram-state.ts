import type {
  Container,
  CrawlerDownload,
  Host,
  Inspect,
  InspectVideo,
  InstagramAccount,
  InstagramComment,
  InstagramPost,
  Token,
} from './model.ts';
import { isStory } from './model.ts';
import type { Switches } from './switches.ts';

export interface InstagramConfig {
  host: Host;
  switches: Switches;
  acceptAnyone: boolean;
  now(): number;
  baseUrl(): string;
  download: CrawlerDownload;
  inspect: Inspect;
  inspectVideo: InspectVideo;
  published(post: InstagramPost): void;
}

type NewPost = Omit<InstagramPost, 'accountId' | 'shortcode' | 'permalink' | 'comments' | 'insights' | 'deleted'>;

/** The sandbox's data. It has no timers: a delayed effect is applied when the state is next read. */
export class InstagramState {
  readonly accounts = new Map<string, InstagramAccount>();
  readonly tokens = new Map<string, Token>();
  readonly containers = new Map<string, Container>();
  readonly posts = new Map<string, InstagramPost>();
  readonly pages = new Map<string, InstagramPost>();
  readonly postsOfComments = new Map<string, InstagramPost>();
  readonly config: InstagramConfig;
  readonly #delayed: { at: number; effect: () => void }[] = [];
  #lastId: bigint;

  constructor(config: InstagramConfig) {
    this.config = config;
    // Ids start from the clock, so a restarted sandbox never repeats an id that a ledger on disk still holds.
    this.#lastId = 17_900_000_000_000_001n + BigInt(Math.floor(config.now())) * 1000n;
  }

  /** Ids are odd and above 2^53, so a client that parses an id as a number corrupts it. */
  nextId(): string {
    this.#lastId += 2n;
    return String(this.#lastId);
  }

  schedule(at: number, effect: () => void): void {
    this.#delayed.push({ at, effect });
    this.#delayed.sort((a, b) => a.at - b.at);
    this.applyDueEffects();
  }

  applyDueEffects(): void {
    while (this.#delayed[0] && this.#delayed[0].at <= this.config.now()) this.#delayed.shift()?.effect();
  }

  createAccount(id: string, username: string, permissions: string[]): InstagramAccount {
    const account: InstagramAccount = {
      id,
      username,
      permissions,
      posts: [],
      stories: [],
      containersCreatedAt: [],
      privateReplies: [],
    };
    this.accounts.set(id, account);
    return account;
  }

  addPost(account: InstagramAccount, fields: NewPost): InstagramPost {
    const shortcode = BigInt(fields.id).toString(36);
    const post: InstagramPost = {
      ...fields,
      accountId: account.id,
      shortcode,
      permalink: `${this.config.baseUrl()}/p/${shortcode}/`,
      comments: [],
      insights: {},
      deleted: false,
    };
    const list = isStory(post) ? account.stories : account.posts;
    list.splice(list.findLastIndex((other) => other.timestamp <= post.timestamp) + 1, 0, post);
    this.posts.set(post.id, post);
    this.pages.set(shortcode, post);
    return post;
  }

  addComment(
    post: InstagramPost,
    text: string,
    from: InstagramComment['from'],
    replyTo?: InstagramComment,
  ): InstagramComment {
    // A reply to a reply lands under the top-level comment.
    const parentId = replyTo?.parentId ?? replyTo?.id;
    const comment = { id: this.nextId(), text, from, timestamp: this.config.now(), parentId };
    this.postsOfComments.set(comment.id, post);
    post.comments.push(comment);
    return comment;
  }
}
