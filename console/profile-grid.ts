import { html } from 'hono/html';
import { DateTime } from 'luxon';
import type { Content } from '../lambdas/domain/job/content.ts';
import { isIn, type Job } from '../lambdas/domain/job/job.ts';
import { CONSISTENCY_WINDOW } from '../lambdas/domain/job/publish-transitions.ts';
import type { Account } from '../lambdas/domain/settings/schema.ts';
import { listFirstComing } from '../lambdas/features/operate/coming-jobs.ts';
import type { Deps } from '../lambdas/services/deps.ts';
import type { ProfilePost } from '../lambdas/services/instagram/live-posts.ts';
import { type ListState, statePartition } from '../lambdas/services/ledger/index-keys.ts';
import { slideAddress, titleOf } from './job-card.ts';
import type { Html } from './layout.ts';
import { LIVE_TILES, type Profile } from './profile-cache.ts';
import { coverIndex, type DrawSlide } from './slide-cache.ts';
import { zoneOf } from './time.ts';

/** The account's profile as it will look: the next posts, the last of them first, above the newest live posts. */

const COMING_TILES = 9;
/** Jobs are listed by their last change, which can be long after their publication. */
const JOBS_TO_READ = 2 * LIVE_TILES;

interface Tile {
  at: number;
  html: Html;
}

const formatTileTime = (at: number, zone: string) =>
  DateTime.fromMillis(at, { zone, locale: 'en-US' }).toFormat('d LLL, HH:mm');

function jobTile(job: Job, at: number, zone: string): Tile {
  const [when, isLive] = [formatTileTime(at, zone), isIn(job, 'published')];
  return {
    at,
    html: html`<a class="tile" id="tile-${job.id}" href="/jobs/${job.id}" aria-label="${titleOf(job)}, ${isLive ? 'live since' : 'expected'} ${when}">
      <div id="picture-${job.id}" data-load="/jobs/${job.id}/tile?version=${job.version}"><p dir="auto">${titleOf(job)}</p></div>
      ${isLive ? '' : html`<span class="when">${when}</span>`}</a>`,
  };
}

/** The picture covers the caption, which shows if there is no picture. */
function listedTile(post: ProfilePost, accountId: string, zone: string): Tile {
  const { id, timestamp: at, permalink, pictureUrl, media_type: type } = post;
  const title = post.caption?.split('\n')[0] || 'No caption';
  const kind = type === 'VIDEO' ? 'Reel' : type === 'CAROUSEL_ALBUM' ? 'Carousel' : '';
  return {
    at,
    html: html`<a class="tile" id="tile-${id}" ${permalink && html`href="${permalink}"`} rel="noreferrer" aria-label="${title}, live since ${formatTileTime(at, zone)}">
      <p dir="auto">${title}</p>${pictureUrl && html`<img src="/jobs/accounts/${accountId}/pictures/${id}" alt="">`}${kindLabel(kind)}</a>`,
  };
}

const kindLabel = (kind: string) => (kind ? html`<span class="count">${kind}</span>` : '');

async function readSentJobs({ ledger }: Deps, accountId: string): Promise<Job[]> {
  const states: ListState[] = ['publishing', 'published', 'overstaying'];
  const lists = await Promise.all(
    states.map((state) => ledger.list(statePartition(accountId, state), { limit: JOBS_TO_READ, descending: true })),
  );
  const ids = new Set(lists.flat().map(({ id }) => id));
  return (await Promise.all([...ids].map((id) => ledger.jobs.get(id)))).flatMap((job) => job ?? []);
}

/** Instagram's list says what is live. The ledger adds what is too new to be in that list. */
async function readSentTiles(deps: Deps, accountId: string, { posts, readAt }: Profile, zone: string): Promise<Tile[]> {
  const unmatched = new Map(posts?.map((post) => [post.id, post]));
  const jobTiles = (await readSentJobs(deps, accountId)).flatMap((job) => {
    if (isIn(job, 'publishing')) return jobTile(job, job.status.intent.at, zone);
    if (!isIn(job, 'published')) return [];
    const { mediaId, at } = job.status.publication;
    if (posts && !mediaId) return [];
    const isListed = unmatched.delete(mediaId ?? '');
    return !posts || isListed || at > readAt - CONSISTENCY_WINDOW ? jobTile(job, at, zone) : [];
  });
  const listedTiles = [...unmatched.values()].map((post) => listedTile(post, accountId, zone));
  return [...jobTiles, ...listedTiles].sort((a, b) => b.at - a.at).slice(0, LIVE_TILES);
}

export async function profileGrid(deps: Deps, account: Account, profile: Profile): Promise<Html[]> {
  const zone = zoneOf(deps.settings, account.id);
  const coming = (await listFirstComing(deps, account, COMING_TILES)).flatMap(({ job, wait }) => {
    const at = wait?.expectedAt ?? wait?.expectedIfResumedAt;
    return at === undefined ? [] : jobTile(job, at, zone);
  });
  const tiles = [...coming.toReversed(), ...(await readSentTiles(deps, account.id, profile, zone))];
  if (tiles.length === 0 && profile.posts) return [];
  const missing = profile.posts
    ? ''
    : 'Instagram’s list cannot be read, so posts that the bridge did not publish are missing.';
  return [
    html`<div class="profile" id="profile" data-part tabindex="-1">
      <p class="muted">The profile after the next posts, which show their expected times. ${missing}</p>
      <div class="tiles">${tiles.map((tile) => tile.html)}</div></div>`,
  ];
}

/** The profile shows a reel's cover, or else the first slide that goes out. Rejects if that cannot be drawn. */
export async function tilePicture(job: Job, content: Content, draw: DrawSlide): Promise<Html> {
  let index = content.cover ? coverIndex(content) : 0;
  while ((await draw(content, index)).kind === 'leftOut') index++;
  const address = slideAddress(job, content, index);
  const { slides } = content;
  const kind = slides.length > 1 ? `${slides.length} slides` : slides[0]?.kind === 'video' ? 'Reel' : '';
  return html`${slides[index]?.kind === 'video' ? html`<video src="${address}" muted playsinline preload="metadata"></video>` : html`<img src="${address}" alt="${titleOf(job)}">`}
    ${kindLabel(kind)}`;
}
