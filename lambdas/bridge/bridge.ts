import type { Studio } from '../compose/studio.ts';
import type { ForumAccess } from '../discourse/client.ts';
import type { ForumMemory } from '../discourse/forum.ts';
import { Instagram } from '../instagram/instagram.ts';
import { relayHost, relayTransport } from '../instagram/relay-transport.ts';
import { directTransport } from '../instagram/transport.ts';
import type { Account } from '../settings/schema.ts';
import type { Ledger } from '../store/ledger.ts';
import type { MediaHost } from '../store/media.ts';
import type { Queue } from '../store/queue.ts';

/** What use cases are handed. Each asks for the least of these that it needs. */

/** The forum and Instagram, with no AWS. */
export interface Reach extends ForumAccess {
  memory: ForumMemory;
}

export interface Bridge extends Reach {
  ledger: Ledger;
  queue: Queue;
}

/** With pictures too, which only the publisher handles. */
export interface Workshop extends Bridge {
  bucket: MediaHost;
  studio: Studio;
}

export const instagramOf = (reach: Reach, account: Account): Instagram =>
  new Instagram(
    reach,
    account,
    account.relayUrl ? relayTransport(reach, account.relayUrl) : directTransport(reach.http),
  );

export const mediaHostOf = (workshop: Workshop, { relayUrl }: Account): MediaHost =>
  relayUrl ? relayHost(workshop, relayUrl) : workshop.bucket;
