import { BridgeError, toBridgeError } from '../../domain/errors.ts';
import type { Post } from '../../domain/forum.ts';
import { hashOf } from '../../domain/hash.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { HOUR, MINUTE } from '../../domain/time.ts';
import type { PublisherDeps } from '../../services/deps.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import { editPost, hideRevision } from '../../services/discourse/edit-post.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { createLinkPage, findLinkPage, findLinkPageCategory } from '../../services/discourse/link-page-topic.ts';
import type { JobEntry } from '../../services/ledger/ledger.ts';
import type { LinkPage } from '../../services/ledger/link-page.ts';
import { LINK_PAGE_ITEM } from '../../services/ledger/link-page.ts';
import { countVisits } from '../report/read-counts.ts';
import { listLinks, listPublishedJobs } from './list-links.ts';
import { writePage } from './page-text.ts';
import { uploadThumbnails } from './thumbnails.ts';

const BETWEEN_EDITS = HOUR;
/** While no published job changes, the forum is asked this often whether visitors can still read the listed posts. */
const VERIFY_EVERY = 6 * HOUR;
const RETRY_AFTER = 10 * MINUTE;

/** One update of an account's link-in-bio topic. Every step is safe to repeat after a crash or a lost response. */
class LinkPageUpdate {
  readonly #forum: Forum;

  constructor(
    private readonly deps: PublisherDeps,
    private readonly account: Account,
    private readonly category: string,
    public page: LinkPage,
  ) {
    this.#forum = new Forum(deps);
  }

  get nextEditAt(): number {
    return (this.page.editedAt ?? 0) + BETWEEN_EDITS;
  }

  async save(change: Partial<LinkPage>): Promise<void> {
    this.page = await this.deps.ledger.store(LINK_PAGE_ITEM).save({ ...this.page, ...change });
  }

  async run(): Promise<void> {
    const { deps, account } = this;
    const now = deps.clock.now();
    const entries = await listPublishedJobs(deps, account);
    const jobsHash = hashOf(entries.map(({ id, version }) => [id, version]));
    const { verified } = this.page;
    if (verified?.jobsHash === jobsHash && now - verified.at < VERIFY_EVERY) return;

    const post = (await findLinkPage(this.#forum, account)) ?? (await this.#create());
    if (post.topicId !== this.page.topicId) await this.save({ topicId: post.topicId });
    const isCurrent = now >= this.nextEditAt && (await this.#edit(post, entries));
    await this.#hideHistory(post.id);
    if ((await this.#forum.topic(post.topicId, 'anonymous')) instanceof NotAccessible)
      throw new BridgeError('permanent', 'Visitors cannot read the topic. It must be in a public category.');
    await this.save({ verified: isCurrent ? { at: now, jobsHash } : undefined, problem: undefined });
  }

  /** The topic starts empty. Only its address is needed at once, and a title that the forum refuses cannot hold it up. */
  async #create(): Promise<Post> {
    const forum = this.#forum;
    // Without an `external_id`, a lost response would make a second topic.
    if (!(await forum.hasAdminApiKey()))
      throw new BridgeError('permanent', 'The setting linkInBio needs DISCOURSE_API_KEY.');
    const { id } = await findLinkPageCategory(forum, this.category);
    const text = writePage(this.deps.settings, await forum.wording(), [], [], { hasTitles: true });
    return createLinkPage(forum, this.account, id, text);
  }

  /** Returns false if a later update may have more to show. */
  async #edit({ id, raw = '' }: Post, entries: JobEntry[]): Promise<boolean> {
    const { deps } = this;
    const { links, isComplete } = await listLinks(deps, this.account, entries);
    // The forum deletes an upload that no post uses.
    const inUse = Object.entries(this.page.thumbnails).filter(([, markdown]) => raw.includes(uploadOf(markdown)));
    const thumbnails = await uploadThumbnails(deps, links, Object.fromEntries(inUse));
    const wording = await this.#forum.wording();
    const text = (hasTitles: boolean) => writePage(deps.settings, wording, links, thumbnails.inOrder, { hasTitles });
    if (raw.trim() !== text(true)) {
      // The forum forgets the clicks of a link that leaves the page. A failure must not keep a removed post there.
      await countVisits(deps, this.account).catch((error: unknown) => deps.telemetry.logError(error));
      await this.save({ editedAt: deps.clock.now(), thumbnails: thumbnails.byHash, verified: undefined });
      // A blocked word in one title must not keep a removed post on the page.
      await editPost(this.#forum, id, text(true)).catch((error: unknown) => {
        if (toBridgeError(error).kind !== 'permanent') throw error;
        deps.telemetry.logError(error);
        return editPost(this.#forum, id, text(false));
      });
    }
    return isComplete && thumbnails.isComplete;
  }

  /** Any earlier version may list a post that is removed later, so visitors get to see none. */
  async #hideHistory(postId: number): Promise<void> {
    const post = await this.#forum.post(postId, 'bridge');
    if (post instanceof NotAccessible) return;
    const { hidden } = this.page;
    const { createdAt, version } = post;
    // A restored forum can have fewer revisions, or another post with this id.
    const isKnown = hidden?.postId === postId && hidden.createdAt === createdAt;
    for (let number = isKnown ? Math.min(hidden.upTo + 1, version) : 2; number <= version; number++) {
      if (number > 1) await hideRevision(this.#forum, postId, number);
      await this.save({ hidden: { postId, createdAt, upTo: number } });
    }
  }
}

const uploadOf = (markdown: string) => markdown.slice(markdown.indexOf('(upload://'));

/** Brings the account's link-in-bio topic up to date, and sets when that is next due. A failure shows in `status`. */
export async function updateLinkPage(deps: PublisherDeps, account: Account, category: string): Promise<void> {
  const { ledger, clock, telemetry } = deps;
  const checkedAt = clock.now();
  const stored = (await ledger.store(LINK_PAGE_ITEM).get(account.id)) ?? {
    version: 0,
    accountId: account.id,
    thumbnails: {},
  };
  const update = new LinkPageUpdate(deps, account, category, stored);
  let retryAt: number | undefined;
  try {
    await update.run();
  } catch (caught) {
    const error = toBridgeError(caught);
    telemetry.logError(error, { account: account.name });
    retryAt = clock.now() + Math.max(error.kind === 'permanent' ? HOUR : RETRY_AFTER, error.detail.retryAfter ?? 0);
    await update.save({ verified: undefined, problem: telemetry.redactor.clean(error.message) });
  }
  const { nextEditAt } = update;
  const dueAt = retryAt ?? (nextEditAt > clock.now() ? nextEditAt : checkedAt + HOUR);
  const linkPage = { checkedAt, notBefore: retryAt ?? nextEditAt, dueAt };
  await ledger.changeAccount(account.id, (state) => ({ ...state, linkPage }));
}
