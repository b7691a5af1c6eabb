import { BridgeError, type ErrorKind, toServiceError } from '../../domain/errors.ts';
import type { Job } from '../../domain/job/job.ts';
import { allowsPrivate } from '../../domain/rules/match.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { SECOND } from '../../domain/time.ts';
import { createInstagramClient, type PublisherDeps } from '../../services/deps.ts';
import { BadResponseError, NotAccessible } from '../../services/discourse/client.ts';
import { Forum } from '../../services/discourse/forum.ts';
import type { FeedRow } from '../../services/discourse/responses.ts';
import { download } from '../../services/discourse/uploads.ts';
import { GraphError, isFetchFailure } from '../../services/instagram/errors.ts';
import { drawTestPicture, uploadTestPicture } from './test-picture.ts';

/** Each probe repeats a step of publishing without the job's post. It throws if that step fails for every post. */

const SAMPLES = 5;
/** One missing file says little, because members delete files and link to other hosts. */
const SAMPLES_FOR_MISSING_FILES = 3;
/** Samples that time out must not use up the function's time. */
const SAMPLING_TIME = 25 * SECOND;

/** Throws if no sample works, and at least `least` samples fail with an error of this kind. */
async function requireOneToWork<T>(
  forum: Forum,
  all: T[],
  { least, kind }: { least: number; kind: ErrorKind },
  read: (sample: T) => Promise<unknown>,
) {
  const { clock } = forum.deps;
  const deadline = clock.now() + SAMPLING_TIME;
  // Posts that were written together are often broken together, so the samples are spread over the list.
  const count = Math.min(SAMPLES, all.length);
  const picked = Array.from({ length: count }, (_, n) => Math.round((n * (all.length - 1)) / Math.max(1, count - 1)));
  const failures: BridgeError[] = [];
  for (const sample of all.filter((_, index) => picked.includes(index))) {
    const failure = await read(sample).then(() => undefined, toServiceError);
    if (!failure) return;
    if (failure.detail.affectsEveryPost || failure.detail.retryAfter || clock.now() > deadline) throw failure;
    if (failure.kind === kind) failures.push(failure);
  }
  if (failures.length >= least) throw failures[0];
}

/** One broken post can break the feed too, though not by a firewall. The list of topics then shows whether the forum works. */
async function readOtherPosts(forum: Forum, job: Job): Promise<FeedRow[]> {
  try {
    return (await forum.feed()).filter(({ post }) => post && post.id !== job.postId && post.topicId !== job.topicId);
  } catch (error) {
    if (
      !(error instanceof BadResponseError) ||
      error.isBlocked ||
      (await forum.topics('/latest', 0)) instanceof NotAccessible
    )
      throw error;
    return [];
  }
}

/** Reads what every post needs, the feed, and the pages of other posts. */
export async function probeForum(deps: PublisherDeps, job: Job): Promise<void> {
  const forum = new Forum(deps);
  await forum.site();
  await forum.categories();
  const rows = await readOtherPosts(forum, job);
  const postsByTopic = new Map(rows.flatMap(({ post }) => (post ? [[post.topicId, post.id] as const] : [])));
  await requireOneToWork(forum, [...postsByTopic], { least: SAMPLES, kind: 'transient' }, async ([topicId, postId]) => {
    await forum.post(postId, 'anonymous');
    await forum.topic(topicId, 'anonymous');
  });
}

/** Starts to download the uploads of other posts, and the logo if it is on the same host as the job's uploads. */
export async function probeUploads(deps: PublisherDeps, account: Account, job: Job, kind: ErrorKind): Promise<void> {
  const forum = new Forum(deps);
  const [{ findUploads }, { parseCooked }] = await Promise.all([
    import('../../domain/compose/text/find-uploads.ts'),
    import('../../domain/compose/text/parse-cooked-html.ts'),
  ]);
  const own = job.content?.slides.flatMap((slide) => ('source' in slide ? [slide.source] : [])) ?? [];
  const categories = await forum.categories();
  const samples = (await readOtherPosts(forum, job)).flatMap(({ post, categoryId }) => {
    const withKey = account.rules.some((rule) => allowsPrivate(rule, categoryId, categories));
    if (!post || post.ineligibleReason || (categories.isRestricted(categoryId) && !withKey)) return [];
    const { photos, videos } = findUploads(parseCooked(post.cooked).nodes, deps.settings.forum);
    const upload = [...photos, ...videos].find(({ source }) => !own.includes(source));
    return upload ? [{ source: upload.source, withKey }] : [];
  });
  const { logoUrl } = await forum.site();
  if (logoUrl && own.some((source) => new URL(source).host === new URL(logoUrl).host))
    samples.unshift({ source: logoUrl, withKey: false });

  await requireOneToWork(
    forum,
    samples,
    { least: kind === 'permanent' ? SAMPLES_FOR_MISSING_FILES : 1, kind },
    async ({ source, withKey }) => {
      for await (const _ of download(forum, source, withKey, Number.POSITIVE_INFINITY)) break;
    },
  );
}

export async function probeQuota(deps: PublisherDeps, account: Account): Promise<void> {
  await createInstagramClient(deps, account).quota();
}

/** Reads the quota, and takes a test picture through the bucket or the relay to a container. */
export async function probeInstagram(deps: PublisherDeps, account: Account): Promise<void> {
  await probeQuota(deps, account);
  const picture = await drawTestPicture(deps).catch(toServiceError);
  // A bad file in `brand.fonts` prevents the test picture, and says nothing about Instagram.
  if (picture instanceof BridgeError) return;
  const state = await uploadTestPicture(deps, account, picture).catch((error: unknown) => {
    // Meta's fetch fails at random, so one failure proves little.
    if (error instanceof GraphError && isFetchFailure(error.info)) return uploadTestPicture(deps, account, picture);
    throw error;
  });
  if (state === 'IN_PROGRESS') throw new BridgeError('transient', 'Instagram is slow to process every upload.');
}
