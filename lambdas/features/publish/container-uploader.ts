import pLimit from 'p-limit';
import { describeSlide } from '../../domain/compose/pictures/describe-slide.ts';
import type { MediaFile, RenderSession } from '../../domain/compose/renderer.ts';
import { BridgeError, toBridgeError } from '../../domain/errors.ts';
import type { Content } from '../../domain/job/content.ts';
import { invitedHandleOf } from '../../domain/job/content.ts';
import type { Job } from '../../domain/job/job.ts';
import type { Containers } from '../../domain/job/publication.ts';
import { describeReason, distinctReasons, type Reason } from '../../domain/language/reason.ts';
import { reasonOfError } from '../../domain/refusals.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { HOUR, SECOND } from '../../domain/time.ts';
import { createInstagramClient, type PublisherDeps, selectMediaHost } from '../../services/deps.ts';
import { GraphError, isAmbiguousRefusal, isFetchFailure, isUserRefused } from '../../services/instagram/errors.ts';
import { isOwnHandle } from '../../services/instagram/identity.ts';
import type { Instagram } from '../../services/instagram/instagram.ts';
import { startRendering } from '../preview/render-slides.ts';

/** Instagram keeps a container for 24 hours. */
const REUSE_WITHIN = 20 * HOUR;
const GIVE_UP_PROCESSING = HOUR;
/** Pictures are ready within seconds. For a video, or after this time, the job gets a due time instead. */
const WAIT_IN_FUNCTION = 20 * SECOND;
const FIRST_POLL = 700;
const TRIES_FOR_A_SLIDE = 2;
const STUCK_ATTEMPTS = 3;
/** Each video needs up to 600 MB of the function's disk. */
const VIDEOS_AT_ONCE = 2;

export interface PreparedContainer {
  id: string;
  state: 'FINISHED' | 'IN_PROGRESS' | 'PUBLISHED';
}

/** Meta's code for a login that cannot invite collaborators is not known, so every unclear refusal counts. */
const mayBeAboutCollaborator = (error: unknown): boolean =>
  error instanceof GraphError && (isUserRefused(error.info) || isAmbiguousRefusal(error));

/** Creates the containers for a post's content, and waits for them. Every step is safe to repeat. */
export class ContainerUploader {
  /** The caller stores this with the job, also after an error. */
  readonly progress: { containers: Containers; objects: string[] };
  readonly #instagram: Instagram;
  #session: Promise<RenderSession> | undefined;
  /** The status of the post's container was a refusal, and the collaborator may be the cause. */
  #mayHaveRefusedCollaborator = false;

  constructor(
    private readonly deps: PublisherDeps,
    private readonly account: Account,
    { containers, objects }: Job,
    private readonly content: Content,
  ) {
    const now = deps.clock.now();
    const { key: contentKey, drawingHash } = content;
    const isSameContent = containers?.contentKey === contentKey && containers.drawingHash === drawingHash;
    const isReusable = isSameContent && now - containers.at < REUSE_WITHIN;
    this.progress = {
      containers: isReusable
        ? { ...containers, slides: [...containers.slides] }
        : { contentKey, drawingHash, at: now, slides: content.slides.map(() => null) },
      objects: [...objects],
    };
    this.#instagram = createInstagramClient(deps, account);
  }

  /** Returns the container to publish. */
  prepare(): Promise<PreparedContainer> {
    // The refusal of a collaborator may also arrive later, in the container's status.
    return this.#prepareOnce().catch((error: unknown) => {
      if (!this.#mayHaveRefusedCollaborator) throw error;
      return this.#prepareOnce();
    });
  }

  async #prepareOnce(): Promise<PreparedContainer> {
    const { containers } = this.progress;
    if (containers.parent === undefined) {
      const slides = await this.#uploadSlides();
      const unready = slides.find(({ state }) => state === 'IN_PROGRESS');
      const [first] = slides;
      if (unready) return unready;
      if (first && slides.length === 1) return first;
      const children = slides.map(({ id }) => id).join(',');
      containers.parent = await this.#createPostContainer({ media_type: 'CAROUSEL', children }).catch(
        (error: unknown) => {
          if (toBridgeError(error).kind === 'permanent') containers.slides.fill(null);
          throw error;
        },
      );
    }
    return this.#waitUntilReady(
      containers.parent,
      this.content.slides.some(({ kind }) => kind === 'video'),
      () => {
        containers.parent = undefined;
      },
    );
  }

  /** Uploads all slides at once. Each upload runs to its end, so that an error in one loses no other container. */
  async #uploadSlides(): Promise<PreparedContainer[]> {
    const limitVideos = pLimit(VIDEOS_AT_ONCE);
    const results = await Promise.allSettled(
      this.content.slides.map(({ kind }, index) =>
        kind === 'video' ? limitVideos(() => this.#uploadSlide(index)) : this.#uploadSlide(index),
      ),
    );
    await this.#session?.then(
      (session) => session.close(),
      () => {},
    );
    const failures = results.flatMap((result) => (result.status === 'rejected' ? [toBridgeError(result.reason)] : []));
    const worst = failures.find(({ kind }) => kind !== 'transient') ?? failures[0];
    if (worst) throw worst;
    return results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  }

  async #uploadSlide(index: number): Promise<PreparedContainer> {
    const { slides } = this.progress.containers;
    let file: MediaFile | undefined;
    try {
      for (let tries = 1; ; tries++) {
        try {
          let id = slides[index];
          if (!id) {
            file ??= await (await this.#openSession()).render(index);
            id = await this.#createSlideContainer(index, file);
            slides[index] = id;
          }
          return await this.#waitUntilReady(id, this.content.slides[index]?.kind === 'video', () => {
            slides[index] = null;
          });
        } catch (error) {
          // Meta's fetch fails at random, and often succeeds at once with a fresh address.
          const isTransient = error instanceof GraphError && error.kind === 'transient' && !error.detail.retryAfter;
          if (!isTransient || error.info.status === undefined || tries >= TRIES_FOR_A_SLIDE)
            throw this.#nameSlide(error, index);
          await this.deps.clock.sleep(SECOND);
        }
      }
    } finally {
      await file?.close?.();
    }
  }

  /** Says which of several pictures Instagram had trouble with. */
  #nameSlide(error: unknown, slide: number): unknown {
    const { slides } = this.content;
    if (!(error instanceof GraphError) || slides.length === 1) return error;
    if (error.kind !== 'permanent' && !isFetchFailure(error.info)) return error;
    const file = describeSlide(slides, slide);
    const reason: Reason = { code: 'fileProblem', file, why: reasonOfError(error) };
    return new GraphError(error.info, error.kind, describeReason(reason), { ...error.detail, slide, reason });
  }

  #openSession(): Promise<RenderSession> {
    this.#session ??= startRendering(this.deps, this.content);
    return this.#session;
  }

  /** Returns the address from which Instagram can fetch the file. */
  async #host(file: MediaFile): Promise<string> {
    const { key, url } = await selectMediaHost(this.deps, this.account).put(file);
    this.progress.objects.push(key);
    return url;
  }

  async #createSlideContainer(index: number, file: MediaFile): Promise<string> {
    const { slides, cover } = this.content;
    const url = await this.#host(file);
    const slide = slides[index];
    this.#addNotes(file.notes ?? []);
    if (slide?.kind === 'video') {
      if (slides.length > 1)
        return this.#createContainer({ media_type: 'VIDEO', video_url: url, is_carousel_item: 'true' });
      const coverUrl = cover && (await this.#host(await (await this.#openSession()).renderCover()));
      const reel = { media_type: 'REELS', video_url: url, share_to_feed: 'true' };
      return this.#createPostContainer({ ...reel, ...(coverUrl && { cover_url: coverUrl }) });
    }
    const picture = { image_url: url, ...(slide?.alt && { alt_text: slide.alt }) };
    return slides.length > 1
      ? this.#createContainer({ ...picture, is_carousel_item: 'true' })
      : this.#createPostContainer(picture);
  }

  /** Creates the container that is published. A collaborator whom Instagram refuses is left out. */
  async #createPostContainer(media: Record<string, string>): Promise<string> {
    const { containers } = this.progress;
    const handle = invitedHandleOf(this.content);
    const parameters = { ...media, caption: this.content.caption };
    if (!handle || containers.isCollaboratorRefused) return this.#createContainer(parameters);
    // A failure to read the account's name does not hold up the post.
    if (await isOwnHandle(this.#instagram, handle)) {
      this.#addNotes([{ code: 'collaboratorIsAccount', handle }]);
      return this.#createContainer(parameters);
    }
    if (!this.#mayHaveRefusedCollaborator) {
      try {
        return await this.#createContainer({ ...parameters, collaborators: JSON.stringify([handle]) });
      } catch (error) {
        if (!mayBeAboutCollaborator(error)) throw error;
      }
    }
    // The collaborator counts as refused only if this call works. Otherwise a later attempt invites the author again.
    const id = await this.#createContainer(parameters);
    containers.isCollaboratorRefused = true;
    this.#addNotes([{ code: 'collaboratorRefused', handle }]);
    return id;
  }

  #addNotes(notes: Reason[]): void {
    const { containers } = this.progress;
    if (notes.length > 0) containers.notes = distinctReasons([...(containers.notes ?? []), ...notes]);
  }

  #createContainer(parameters: Record<string, string>): Promise<string> {
    this.progress.containers.madeAt = this.deps.clock.now();
    return this.#instagram.createContainer(parameters);
  }

  /** `discard` is called for a container that will never be ready. */
  async #waitUntilReady(id: string, isVideo: boolean, discard: () => void): Promise<PreparedContainer> {
    const { clock } = this.deps;
    for (const started = clock.now(); ; ) {
      const container = await this.#instagram.container(id, isVideo);
      // Some tokens cannot read containers. Publishing one that is not ready is safe, because Instagram clearly refuses it.
      const state = container?.state ?? 'FINISHED';
      if (state === 'FINISHED' || state === 'PUBLISHED') return { id, state };
      if (container && state !== 'IN_PROGRESS') {
        const failure = container.failure();
        const { parent, slides, isCollaboratorRefused } = this.progress.containers;
        const isPost = id === parent || slides.length === 1;
        if (isPost && invitedHandleOf(this.content) && !isCollaboratorRefused && mayBeAboutCollaborator(failure))
          this.#mayHaveRefusedCollaborator = true;
        discard();
        throw failure;
      }
      const waited = clock.now() - started;
      const { at, madeAt = at } = this.progress.containers;
      if (waited < WAIT_IN_FUNCTION && !isVideo) {
        await clock.sleep(Math.max(FIRST_POLL, waited - 5 * SECOND));
      } else if (clock.now() - madeAt < GIVE_UP_PROCESSING) {
        return { id, state: 'IN_PROGRESS' };
      } else {
        discard();
        throw new BridgeError('transient', 'Instagram has not finished processing the upload in an hour.', {
          maxAttempts: STUCK_ATTEMPTS,
        });
      }
    }
  }
}
