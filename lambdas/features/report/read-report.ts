import { DateTime } from 'luxon';
import { INSIGHTS, type Insights } from '../../domain/job/engagement.ts';
import { ENGLISH_WORDING, type Reason } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { timeZoneOf } from '../../domain/settings/time-zone.ts';
import type { Deps } from '../../services/deps.ts';
import { INSIGHTS_MAX_AGE } from '../after-publish/read-engagement.ts';
import { type Audience, findAudience } from './audience.ts';
import { COUNTS_ITEM } from './counts-item.ts';
import { type ListedPublication, listPublications } from './list-publications.ts';
import { monthOf } from './read-counts.ts';

const MAX_BEST = 5;
const INTERACTIONS = ['likes', 'comments', 'saves', 'shares'] as const;

export interface ReportedPost {
  /** The job's id. */
  id: string;
  postId: number;
  title: string;
  username: string;
  publishedAt: string;
  permalink: string | null;
  /** The post has been taken off Instagram since. */
  removed: boolean;
  insights: Insights | null;
  /** Under this post, in all months. */
  linksSent: number;
}

export interface Totals extends Audience {
  posts: number;
  removed: number;
  members: number;
  /** A sum is missing if no post has that figure. */
  insights: Insights | null;
  /** Sent in the month, under any post. Null for an account that sends no links. */
  linksSent: number | null;
}

/** One account's month. `report` prints this as JSON, so fields may be added and never removed. */
export interface Report {
  account: string;
  /** Such as 2026-11. */
  month: string;
  timeZone: string;
  totals: Totals;
  /** The month before. */
  previous: { month: string; totals: Totals };
  best: ReportedPost[];
  /** Those with the most posts come first. */
  members: { username: string; posts: number }[];
  /** Oldest first. */
  posts: ReportedPost[];
  /** Says where figures are missing or may still grow. */
  notes: string[];
}

const sum = (figures: number[]) => figures.reduce((total, figure) => total + figure, 0);
const nullIfEmpty = (insights: Insights = {}) => (Object.keys(insights).length > 0 ? insights : null);

const toReportedPost = ({ job, publication, insights }: ListedPublication): ReportedPost => ({
  id: job.id,
  postId: job.postId,
  title: job.title,
  username: job.username,
  publishedAt: new Date(publication.at).toISOString(),
  permalink: publication.permalink ?? null,
  removed: publication.goneAt !== undefined,
  insights: nullIfEmpty(insights),
  linksSent: sum(Object.values(publication.linksSent ?? {})),
});

function sumInsights(posts: ReportedPost[]): Insights | null {
  const totals: Insights = {};
  for (const name of INSIGHTS) {
    const figures = posts.flatMap(({ insights }) => insights?.[name] ?? []);
    if (figures.length > 0) totals[name] = sum(figures);
  }
  return nullIfEmpty(totals);
}

/** By interactions, and then by reach and views. The sort is stable, so the earlier post wins a tie. */
function rankPosts(posts: ReportedPost[]): ReportedPost[] {
  const score = ({ insights }: ReportedPost, names: readonly (keyof Insights)[]) =>
    sum(names.map((name) => insights?.[name] ?? 0));
  const compare = (a: ReportedPost, b: ReportedPost, ...names: (keyof Insights)[]) => score(b, names) - score(a, names);
  return posts
    .filter(({ insights, removed }) => insights && !removed)
    .sort((a, b) => compare(a, b, ...INTERACTIONS) || compare(a, b, 'reach') || compare(a, b, 'views'));
}

function countByMember(posts: ReportedPost[]): Report['members'] {
  const counts = new Map<string, number>();
  for (const { username } of posts) counts.set(username, (counts.get(username) ?? 0) + 1);
  return [...counts]
    .map(([username, count]) => ({ username, posts: count }))
    .sort((a, b) => b.posts - a.posts || a.username.localeCompare(b.username, 'en'));
}

function countLinksSent(listed: ListedPublication[], start: DateTime): number | null {
  const counts = listed.map(({ publication }) => publication.linksSent).filter((each) => each !== undefined);
  return counts.length > 0 ? sum(counts.map((byMonth) => byMonth[monthOf(start)] ?? 0)) : null;
}

const sumUp = (posts: ReportedPost[], audience: Audience, linksSent: number | null): Totals => ({
  posts: posts.length,
  removed: posts.filter((post) => post.removed).length,
  members: countByMember(posts).length,
  insights: sumInsights(posts),
  ...audience,
  linksSent,
});

function findGaps(posts: ReportedPost[], lacksPermission: boolean, now: number): Reason[] {
  const missing = posts.filter(({ insights }) => !insights).length;
  const recent = posts.filter((post) => !post.removed && now - Date.parse(post.publishedAt) < INSIGHTS_MAX_AGE).length;
  const hasNone = missing === posts.length;
  const notes: Reason[] = [];
  if (missing > 0)
    notes.push(hasNone ? { code: 'reportNoInsights' } : { code: 'reportSomeInsights', missing, count: posts.length });
  if (lacksPermission && posts.length > 0) notes.push({ code: 'reportNoPermission' });
  else if (recent > 0) notes.push({ code: hasNone ? 'reportMayArrive' : 'reportMayGrow', count: recent });
  return notes;
}

/** Reads only the ledger. `month` is such as 2026-11, and defaults to the present month in the account's time zone. */
export async function readReport(
  deps: Deps,
  account: Account,
  month?: string,
  wording = ENGLISH_WORDING,
): Promise<Report> {
  const zone = timeZoneOf(deps.settings, account);
  const now = deps.clock.now();
  const start = (month ? DateTime.fromISO(month, { zone }) : DateTime.fromMillis(now, { zone })).startOf('month');
  const until = start.endOf('month').toMillis() + 1;
  const startBefore = start.minus({ months: 1 });
  const listed = await listPublications(deps, account.id, startBefore.toMillis());
  const postsOf = (first: DateTime) =>
    listed
      .filter(({ publication: { at } }) => at >= first.toMillis() && at <= first.endOf('month').toMillis())
      .map(toReportedPost);
  const posts = postsOf(start);
  const { forbidden } = await deps.ledger.account(account.id);
  const counts = await deps.ledger.store(COUNTS_ITEM).get(account.id);
  const present = findAudience(counts, start, now, wording.language);
  const before = findAudience(counts, startBefore, now, wording.language);
  return {
    account: account.name,
    month: monthOf(start),
    timeZone: zone,
    totals: sumUp(posts, present.audience, countLinksSent(listed, start)),
    previous: {
      month: monthOf(startBefore),
      totals: sumUp(postsOf(startBefore), before.audience, countLinksSent(listed, startBefore)),
    },
    best: rankPosts(posts).slice(0, MAX_BEST),
    members: countByMember(posts),
    posts,
    notes: [
      // The forum never gets a future month, so that sentence needs no translation.
      ...(now < until ? [now < start.toMillis() ? 'The month has not begun.' : wording.say('reportNotOver')] : []),
      ...[...findGaps(posts, forbidden?.insights !== undefined, now), ...present.notes, ...before.notes].map(
        wording.say,
      ),
    ],
  };
}
