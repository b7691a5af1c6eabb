import type { Renderer } from '../domain/compose/renderer.ts';
import type { Account } from '../domain/settings/schema.ts';
import type { ForumDeps } from './discourse/client.ts';
import type { ForumCache } from './discourse/forum.ts';
import { Instagram } from './instagram/instagram.ts';
import { relayHost, relayTransport } from './instagram/relay-transport.ts';
import { directTransport } from './instagram/transport.ts';
import type { ChangeCountStore } from './ledger/change-counts.ts';
import type { Ledger } from './ledger/ledger.ts';
import type { MediaHost } from './media-host.ts';
import type { Queue } from './queue.ts';

/** The dependencies of the use cases. Each use case takes the smallest set that it needs. */

/** The forum and Instagram, with no AWS. */
export interface ClientDeps extends ForumDeps {
  forumCache: ForumCache;
}

export interface Deps extends ClientDeps {
  ledger: Ledger;
  changeCounts: ChangeCountStore;
  queue: Queue;
}

/** Adds what is needed to draw and host pictures, which only the publisher does. */
export interface PublisherDeps extends Deps {
  bucket: MediaHost;
  renderer: Renderer;
}

export const createInstagramClient = (deps: ClientDeps, account: Account): Instagram =>
  new Instagram(deps, account, account.relayUrl ? relayTransport(deps, account.relayUrl) : directTransport(deps.http));

export const selectMediaHost = (deps: PublisherDeps, { relayUrl }: Account): MediaHost =>
  relayUrl ? relayHost(deps, relayUrl) : deps.bucket;
