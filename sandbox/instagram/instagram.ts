import { setTimeout as delay } from 'node:timers/promises';
import type { Listening } from '../../server/listen.ts';
import { type SandboxHandler, type SandboxResponse, serve, withDate } from '../http.ts';
import { authenticate, checkThrottle, PERMISSIONS, TOKEN_LIFE_MS } from './auth.ts';
import * as crawler from './crawler.ts';
import { graphJson, SandboxGraphError } from './graph-errors.ts';
import { type GraphRequest, readRequest } from './graph-protocol.ts';
import { inspectVideo } from './inspect-video.ts';
import { InstagramState } from './instagram-state.ts';
import type {
  Call,
  CrawlerDownload,
  Host,
  Inspect,
  InspectVideo,
  InstagramAccount,
  InstagramComment,
  InstagramPost,
  Phase,
} from './model.ts';
import { permalinkPage } from './permalink-page.ts';
import { route } from './routes.ts';
import { defaultSwitches, type Switches } from './switches.ts';

export interface InstagramOptions {
  now?: () => number;
  /** Used for the `latencyMs` switch alone. */
  sleep?: (ms: number) => Promise<unknown>;
  host?: Host;
  baseUrl?: string;
  download?: CrawlerDownload;
  inspect?: Inspect;
  inspectVideo?: InspectVideo;
  /** Accepts any token and any account id. Used by `run --rehearse`. */
  acceptAnyone?: boolean;
  logCalls?: boolean;
  switches?: Partial<Switches>;
}

/**
 * In epoch milliseconds. By default a token is issued now. It lasts 60 days on the Instagram host, and for ever
 * otherwise.
 */
interface TokenLifetime {
  issuedAt?: number;
  expiresAt?: number;
}

function responseOf(error: unknown): SandboxResponse {
  if (error instanceof SandboxGraphError) return error.response;
  throw error;
}

export class SandboxInstagram {
  readonly switches: Switches;
  readonly calls: Pick<Call, 'method' | 'path' | 'at'>[] = [];
  logCalls: boolean;
  baseUrl: string;
  /** This hook is awaited, so it can pause a call before or after the call takes effect. */
  onCall: ((call: Call, phase: Phase) => unknown) | undefined;
  /** Called for each feed post made through the API. A delayed post is reported at the next API call or `feed`. */
  onPublish: ((post: InstagramPost) => void) | undefined;
  readonly #state: InstagramState;
  readonly #followerIds = new Map<string, string>();
  readonly #sleep: (ms: number) => Promise<unknown>;

  constructor(options: InstagramOptions = {}) {
    this.switches = { ...defaultSwitches(), ...options.switches };
    this.logCalls = options.logCalls ?? true;
    this.baseUrl = options.baseUrl ?? 'http://127.0.0.1';
    this.#sleep = options.sleep ?? delay;
    this.#state = new InstagramState({
      host: options.host ?? 'facebook',
      switches: this.switches,
      acceptAnyone: options.acceptAnyone ?? false,
      now: options.now ?? (() => Date.now()),
      download: options.download ?? crawler.crawl,
      inspect: options.inspect ?? crawler.inspect,
      inspectVideo: options.inspectVideo ?? inspectVideo,
      baseUrl: () => this.baseUrl,
      published: (post) => this.onPublish?.(post),
    });
  }

  readonly handle: SandboxHandler = async (request) => withDate(await this.#respond(request), this.#state.config.now());

  readonly #respond: SandboxHandler = async (request) => {
    this.#state.applyDueEffects();
    if (request.url.pathname.startsWith('/p/')) return permalinkPage(this.#state, request.url.pathname);
    try {
      const incoming = readRequest(request, this.#state.config.now());
      const { call } = incoming;
      if (this.logCalls) this.calls.push({ method: call.method, path: call.path, at: call.at });
      const prevented = await this.#applyHooks(call, 'before');
      if (prevented) return prevented;
      const response = await this.#perform(incoming).catch(responseOf);
      return (await this.#applyHooks(call, 'after')) ?? response;
    } catch (error) {
      return responseOf(error);
    }
  };

  /** Accounts given the same token share it, as under one system user. */
  addAccount(
    fields: { id: string; username: string; token: string; permissions?: string[] } & TokenLifetime,
  ): InstagramAccount {
    const permissions = fields.permissions ?? Object.values(PERMISSIONS[this.#state.config.host]);
    const account = this.#state.createAccount(fields.id, fields.username, permissions);
    this.#grant(fields.id, fields.token, fields);
    return account;
  }

  account(id: string): InstagramAccount {
    this.#state.applyDueEffects();
    const account = this.#state.accounts.get(id);
    if (!account) throw new Error(`The sandbox Instagram has no account ${id}.`);
    return account;
  }

  /** Invalidates the account's other tokens. If the given token was invalid, it becomes valid again. */
  replaceToken(accountId: string, token: string, life: TokenLifetime = {}): void {
    this.killToken(accountId, 467);
    this.#grant(accountId, token, life);
  }

  killToken(accountId: string, subcode = 460): void {
    const { id } = this.account(accountId);
    for (const token of this.#state.tokens.values()) if (token.accountIds.has(id)) token.killed ??= subcode;
  }

  restrict(accountId: string, restriction: NonNullable<InstagramAccount['restriction']> = 'restricted'): void {
    this.account(accountId).restriction = restriction;
  }

  unrestrict(accountId: string): void {
    this.account(accountId).restriction = undefined;
  }

  /** All of the account's posts, oldest first. Includes deleted posts and posts that the API does not list yet. */
  feed(accountId: string): InstagramPost[] {
    this.#state.applyDueEffects();
    return [...(this.#state.accounts.get(accountId)?.posts ?? [])];
  }

  /** All of the account's stories, oldest first. Includes deleted and expired ones. */
  stories(accountId: string): InstagramPost[] {
    this.#state.applyDueEffects();
    return [...(this.#state.accounts.get(accountId)?.stories ?? [])];
  }

  postManually(
    accountId: string,
    fields: Partial<Pick<InstagramPost, 'caption' | 'type' | 'timestamp' | 'slides'>> = {},
  ): InstagramPost {
    const { caption, type = 'IMAGE', timestamp = this.#state.config.now(), slides = [] } = fields;
    const post = { id: this.#state.nextId(), containerId: undefined, caption, type, timestamp, slides, parameters: {} };
    return this.#state.addPost(this.account(accountId), post);
  }

  /** Writes a follower's comment. A username keeps its id. `replyTo` is the id of a comment under the same post. */
  addComment(
    mediaId: string,
    { text, username = 'visitor', replyTo }: { text: string; username?: string; replyTo?: string },
  ): InstagramComment {
    const post = this.#post(mediaId);
    const owner = this.account(post.accountId);
    const id = username === owner.username ? owner.id : (this.#followerIds.get(username) ?? this.#state.nextId());
    this.#followerIds.set(username, id);
    const parent = replyTo ? post.comments.find((each) => each.id === replyTo) : undefined;
    return this.#state.addComment(post, text, { id, username }, parent);
  }

  /** Deletes a comment with its replies, as its writer can. */
  deleteComment(mediaId: string, commentId: string): void {
    const post = this.#post(mediaId);
    post.comments = post.comments.filter(({ id, parentId }) => id !== commentId && parentId !== commentId);
  }

  setInsights(mediaId: string, insights: Record<string, number>): void {
    Object.assign(this.#post(mediaId).insights, insights);
  }

  removeByHand(mediaId: string): void {
    this.#post(mediaId).deleted = true;
  }

  #post(id: string): InstagramPost {
    this.#state.applyDueEffects();
    const post = this.#state.posts.get(id);
    if (!post) throw new Error(`The sandbox Instagram has no post ${id}.`);
    return post;
  }

  #grant(accountId: string, token: string, life: TokenLifetime): void {
    const { tokens, config } = this.#state;
    const { issuedAt = config.now() } = life;
    const { expiresAt = config.host === 'instagram' ? issuedAt + TOKEN_LIFE_MS : Infinity } = life;
    tokens.set(token, { accountIds: new Set(tokens.get(token)?.accountIds).add(accountId), issuedAt, expiresAt });
  }

  async #applyHooks(call: Call, phase: Phase): Promise<SandboxResponse | 'dropped' | undefined> {
    const latency = this.switches.latencyMs?.(call, phase);
    if (latency) await this.#sleep(latency);
    if (this.onCall) await this.onCall(call, phase);
    const fault = this.switches.fault?.(call, phase);
    return fault === undefined || fault === 'dropped' ? fault : new SandboxGraphError(fault).response;
  }

  async #perform(incoming: GraphRequest): Promise<SandboxResponse | 'dropped'> {
    this.#state.applyDueEffects();
    const context = authenticate(this.#state, incoming);
    checkThrottle(context);
    const reply = await route(context);
    return reply === 'dropped' ? reply : graphJson(reply);
  }
}

export async function startInstagram(
  options: InstagramOptions & { port?: number } = {},
): Promise<Listening & { instagram: SandboxInstagram }> {
  const instagram = new SandboxInstagram(options);
  const { url, close } = await serve(instagram.handle, options.port);
  instagram.baseUrl = options.baseUrl ?? url;
  return { instagram, url, close };
}
