import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { type Listening, listen } from '../../server/listen.ts';
import type { SandboxHandler, SandboxRequest, SandboxResponse } from '../http.ts';
import { withDate } from '../http.ts';
import * as administration from './administration.ts';
import * as backup from './backup.ts';
import * as composer from './composer.ts';
import { type Fault, type FaultOptions, FaultQueue } from './fault-injection.ts';
import { ForumState, type ForumSwitches } from './forum-state.ts';
import { Gateway, sentKey } from './gateway.ts';
import * as groups from './groups.ts';
import { isPublic } from './guardian.ts';
import type { ChunkSink } from './message-bus-poll.ts';
import * as moderation from './moderation.ts';
import { notificationsOf } from './notifications.ts';
import { voteAs } from './polls.ts';
import * as posting from './posting.ts';
import { html, plain } from './responses.ts';
import * as tags from './tags.ts';
import { addUpload } from './uploads.ts';
import { clickLink, visit } from './visits.ts';

export type { Backup } from './backup.ts';
export { cook, findMentions } from './cook.ts';
export type { Fault, FaultOptions } from './fault-injection.ts';
export { freshImage, lightboxImage, videoPlaceholder } from './markup.ts';
export { PostRefusedError } from './post-validation.ts';
export type { Category, ForumEvent, Group, Key, Notification, Post, Scope, Topic, Upload, User } from './records.ts';
export { signWebhook } from './webhooks.ts';

export type ForumOptions = Partial<ForumSwitches>;

export interface LoggedRequest {
  method: string;
  /** With the subfolder and the query. */
  path: string;
  keyed: boolean;
}

/** A Discourse forum in memory: its HTTP API, and what its members and staff can do to it. */
export class SandboxForum extends ForumState {
  readonly requests: LoggedRequest[] = [];
  readonly #faults = new FaultQueue();
  readonly #gateway = new Gateway(this);

  readonly addCategory = this.#bind(administration.addCategory);
  readonly restrictCategory = this.#bind(administration.restrictCategory);
  readonly muteCategory = this.#bind(administration.muteCategory);
  readonly renameCategory = this.#bind(administration.renameCategory);
  readonly anonymiseUser = this.#bind(administration.anonymiseUser);
  readonly renameUser = this.#bind(administration.renameUser);
  readonly addUser = this.#bind(administration.addUser);
  readonly addUserField = this.#bind(administration.addUserField);
  readonly setUserField = this.#bind(administration.setUserField);
  readonly addKey = this.#bind(administration.addKey);
  readonly revokeKey = this.#bind(administration.revokeKey);
  readonly addUpload = this.#bind(addUpload);
  readonly backUp = this.#bind(backup.backUp);
  readonly restore = backup.restore;

  readonly addGroup = this.#bind(groups.addGroup);
  readonly addMember = this.#bind(groups.addMember);
  readonly removeMember = this.#bind(groups.removeMember);
  readonly notificationsOf = this.#bind(notificationsOf);

  readonly writeAs = this.#bind(composer.writeAs);
  readonly voteAs = this.#bind(voteAs);
  readonly mailAs = this.#bind(composer.mailAs);
  readonly messageAs = this.#bind(composer.messageAs);
  readonly editAs = this.#bind(composer.editAs);

  readonly renameTag = this.#bind(tags.renameTag);
  readonly addTagSynonym = this.#bind(tags.addTagSynonym);
  readonly translateTag = this.#bind(tags.translateTag);

  readonly createTopic = this.#bind(posting.createTopic);
  readonly reply = this.#bind(posting.reply);
  readonly sendMessage = this.#bind(posting.sendMessage);
  readonly invite = this.#bind(posting.invite);
  readonly setLikes = this.#bind(posting.setLikes);
  readonly visit = this.#bind(visit);
  readonly clickLink = this.#bind(clickLink);
  readonly skipIds = this.#bind(posting.skipIds);
  readonly commit = this.#bind(posting.commit);

  readonly edit = this.#bind(moderation.edit);
  readonly rebake = this.#bind(moderation.rebake);
  readonly deletePost = this.#bind(moderation.deletePost);
  readonly recover = this.#bind(moderation.recover);
  readonly hide = this.#bind(moderation.hide);
  readonly unhide = this.#bind(moderation.unhide);
  readonly setTags = this.#bind(moderation.setTags);
  readonly moveTopic = this.#bind(moderation.moveTopic);
  readonly convertToTopic = this.#bind(moderation.convertToTopic);
  readonly makeBanner = this.#bind(moderation.makeBanner);
  readonly removeBanner = this.#bind(moderation.removeBanner);
  readonly unlist = this.#bind(moderation.unlist);
  readonly publishDraft = this.#bind(moderation.publishDraft);
  readonly moveFirstPost = this.#bind(moderation.moveFirstPost);

  readonly isPublic = this.#bind(isPublic);

  constructor(options: ForumOptions = {}) {
    super();
    Object.assign(this, Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)));
  }

  readonly handle: SandboxHandler = async (request) => withDate(await this.stream(request), this.now());

  /** Like `handle`, but also passes each chunk of a message bus poll to `sink` as it is produced. */
  async stream(request: SandboxRequest, sink?: ChunkSink): Promise<SandboxResponse | 'dropped'> {
    const { method, url } = request;
    const { basePath } = this;
    if (this.logRequests) {
      this.requests.push({ method, path: url.pathname + url.search, keyed: sentKey(request) !== undefined });
    }
    if (!url.pathname.startsWith(`${basePath}/`)) return html(404, '<h1>404 Not Found</h1>');
    const path = url.pathname.slice(basePath.length);
    const fault = this.#faults.take(method, path + url.search);
    if (fault !== 'lost-answer') return fault ?? this.#gateway.handle(request, path, sink);
    await this.#gateway.handle(request, path);
    return 'dropped';
  }

  /** Queues a fault for the next request that matches. */
  inject(fault: Fault, options?: FaultOptions): void {
    this.#faults.add(fault, options);
  }

  clearFaults(): void {
    this.#faults.clear();
  }

  #bind<Args extends unknown[], Result>(
    action: (site: ForumState, ...args: Args) => Result,
  ): (...args: Args) => Result {
    return (...args) => action(this, ...args);
  }
}

export interface RunningForum extends Listening {
  forum: SandboxForum;
}

/** Serves a forum on 127.0.0.1. It has a server of its own because a chunked bus poll must be streamed. */
export async function startForum(
  settings: ForumOptions & { port?: number; subfolder?: string } = {},
): Promise<RunningForum> {
  const { port, subfolder = '', ...options } = settings;
  const forum = new SandboxForum(options);
  const server = createServer(async (request, response) => {
    const begin = ({ status, headers }: SandboxResponse) =>
      response.headersSent ? response : response.writeHead(status, headers);
    try {
      const result = await forum.stream(
        {
          method: request.method ?? 'GET',
          url: new URL(`http://${request.headers.host}${request.url}`),
          headers: Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, String(value)])),
          body: await buffer(request),
        },
        (chunk) => begin(chunk).write(chunk.body),
      );
      if (result === 'dropped') response.destroy();
      else if (response.headersSent) response.end();
      else begin(result).end(result.body);
    } catch (error) {
      begin(plain(500, '')).end(`The sandbox failed: ${error}`);
    }
  });
  const listening = await listen(server, port);
  const url = [listening.url, ...subfolder.split('/').filter(Boolean)].join('/');
  forum.baseUrl = options.baseUrl ?? url;
  return {
    forum,
    url,
    async close() {
      forum.bus.release();
      // Let the released polls write their last response before their sockets close.
      await new Promise(setImmediate);
      await listening.close();
    },
  };
}
