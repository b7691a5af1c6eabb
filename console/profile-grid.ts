import { html } from 'hono/html';
import { DateTime } from 'luxon';
import type { Content } from '../lambdas/domain/job/content.ts';
import { isIn, type Job } from '../lambdas/domain/job/job.ts';
import type { Account } from '../lambdas/domain/settings/schema.ts';
import { listFirstComing } from '../lambdas/features/operate/coming-jobs.ts';
import type { Deps } from '../lambdas/services/deps.ts';
import { type ListState, statePartition } from '../lambdas/services/ledger/index-keys.ts';
import { slideAddress, titleOf } from './job-card.ts';
import type { Html } from './layout.ts';
import { coverIndex, type DrawSlide } from './slide-cache.ts';
import { zoneOf } from './time.ts';

/** The account's profile as it will look: the next posts, the last of them first, above the newest live posts. */

const COMING_TILES = 9;
const LIVE_TILES = 12;
/** Jobs are listed by their last change, which can be long after their publication. */
const JOBS_TO_READ = 2 * LIVE_TILES;

interface Tile {
  job: Job;
  at: number;
  isLive: boolean;
}

async function readSentTiles({ ledger }: Deps, accountId: string): Promise<Tile[]> {
  const states: ListState[] = ['publishing', 'published', 'overstaying'];
  const lists = await Promise.all(
    states.map((state) => ledger.list(statePartition(accountId, state), { limit: JOBS_TO_READ, descending: true })),
  );
  const ids = new Set(lists.flat().map(({ id }) => id));
  const jobs = await Promise.all([...ids].map((id) => ledger.jobs.get(id)));
  return jobs
    .flatMap((job): Tile[] => {
      if (job && isIn(job, 'publishing')) return [{ job, at: job.status.intent.at, isLive: false }];
      return job && isIn(job, 'published') ? [{ job, at: job.status.publication.at, isLive: true }] : [];
    })
    .sort((a, b) => b.at - a.at)
    .slice(0, LIVE_TILES);
}

function showTile({ job, at, isLive }: Tile, zone: string): Html {
  const when = DateTime.fromMillis(at, { zone, locale: 'en-US' }).toFormat('d LLL, HH:mm');
  return html`<a class="tile" id="tile-${job.id}" href="/jobs/${job.id}" aria-label="${titleOf(job)}, ${isLive ? 'live since' : 'expected'} ${when}">
    <div id="picture-${job.id}" data-load="/jobs/${job.id}/tile?version=${job.version}"><p dir="auto">${titleOf(job)}</p></div>
    ${isLive ? '' : html`<span class="when">${when}</span>`}</a>`;
}

export async function profileGrid(deps: Deps, account: Account): Promise<Html[]> {
  const coming = (await listFirstComing(deps, account, COMING_TILES)).flatMap(({ job, wait }) => {
    const at = wait?.expectedAt ?? wait?.expectedIfResumedAt;
    return at === undefined ? [] : [{ job, at, isLive: false }];
  });
  const tiles = [...coming.toReversed(), ...(await readSentTiles(deps, account.id))];
  if (tiles.length === 0) return [];
  const zone = zoneOf(deps.settings, account.id);
  return [
    html`<div class="profile" id="profile" data-part tabindex="-1">
      <p class="muted">The profile after the next posts, which show their expected times. Posts that the bridge did not publish are missing.</p>
      <div class="tiles">${tiles.map((tile) => showTile(tile, zone))}</div></div>`,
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
    ${kind ? html`<span class="count">${kind}</span>` : ''}`;
}
