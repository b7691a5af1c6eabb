import type { Job } from '../../lambdas/domain/job/job.ts';
import type { Account } from '../../lambdas/domain/settings/schema.ts';
import type { Post, SandboxForum } from '../../sandbox/forum/forum.ts';
import { originalSlugOf } from './categories.ts';
import type { UploadLabel } from './media.ts';
import { CONSENT_FIELD, EXCLUDED_TAG, EXCLUDED_USER, TAG } from './scenario.ts';

/** The state of a post, from one moment until the next snapshot. */
export interface PostSnapshot {
  from: number;
  version: number;
  title: string;
  /** Publishing a draft gives its posts a new date. */
  createdAt: number;
  /** Committed, regular, and neither hidden nor deleted. */
  isIntact: boolean;
  isListed: boolean;
  /** The whole forum requires login. */
  isLoginRequired: boolean;
  /** Undefined in a personal message. */
  category: string | undefined;
  /** Without the excluded tag. */
  tags: string[];
  likes: number;
  /** The author's profile says yes. */
  hasConsent: boolean;
}

/** A forum post's true history, kept apart from anything that the bridge believes. */
export interface PostHistory extends UploadLabel {
  post: Post;
  writtenAt: number;
  /** Written before the bridge first ran. */
  isOld: boolean;
  isCopy: boolean;
  /** The forum was restored from a backup that lacks the post. */
  isLost: boolean;
  isVideo: boolean;
  /** Instagram refuses its photos or its video. */
  isRefused: boolean;
  snapshots: PostSnapshot[];
}

export function recordSnapshots(histories: PostHistory[], forum: SandboxForum): void {
  for (const { post, version, snapshots, isLost } of histories) {
    if (!post.committed) continue;
    const { topic } = post;
    const isGone = post.hidden || post.userDeleted || post.deletedAt !== undefined || topic.deletedAt !== undefined;
    snapshots.push({
      from: forum.now(),
      version,
      title: topic.title,
      createdAt: post.createdAt,
      isIntact: post.type === 'regular' && !isGone && !isLost,
      isListed: !topic.unlisted,
      isLoginRequired: forum.loginRequired,
      category: originalSlugOf(topic),
      tags: topic.tags.filter((tag) => tag === TAG),
      likes: post.likes,
      hasConsent: post.user.fields[CONSENT_FIELD] === 'yes',
    });
  }
}

export const isOnForum = ({ post, isLost }: PostHistory): boolean => post.committed && !isLost;

/** The post of a job. After a restore, two posts can have the job's post id. */
export function historyOf({ histories }: { histories: PostHistory[] }, job: Job): PostHistory | undefined {
  const all = histories.filter(({ post }) => post.id === job.postId);
  return (
    all.find(({ post }) => post.createdAt === job.source?.createdAt) ??
    all.findLast(({ writtenAt }) => writtenAt <= (job.source?.createdAt ?? job.selectedAt)) ??
    all.at(-1)
  );
}

export const snapshotsBetween = ({ snapshots }: PostHistory, from: number, to: number): PostSnapshot[] =>
  snapshots.filter((each, index) => each.from <= to && (snapshots[index + 1]?.from ?? to) >= from);

const PUBLIC_CATEGORIES = ['showcase', 'prints', 'lounge'];

/** Whether the bridge can read this category. That does not mean that it may publish from it. */
export const isVisibleToBridge = (hasKey: boolean, category = ''): boolean =>
  hasKey || PUBLIC_CATEGORIES.includes(category);

/** `allowPrivate` names `showcase` and `staff`, which does not cover their children. */
export function mayRead({ rules }: Account, { isIntact, isLoginRequired, category = '' }: PostSnapshot): boolean {
  const isOptedIn = ['showcase', 'staff'].includes(category) && rules.some(({ allowPrivate }) => allowPrivate);
  return isIntact && ((!isLoginRequired && PUBLIC_CATEGORIES.includes(category)) || isOptedIn);
}

/** Whether a visitor can find and read the post. */
export const isPublic = ({ isIntact, isListed, isLoginRequired, category = '' }: PostSnapshot): boolean =>
  isIntact && isListed && !isLoginRequired && PUBLIC_CATEGORIES.includes(category);

/** Whether the post itself left public view. A forum that requires login does not count as removing its posts. */
export const isGone = (account: Account, snapshot: PostSnapshot): boolean =>
  !snapshot.isListed || !mayRead(account, { ...snapshot, isLoginRequired: false });

/** A renamed tag or member keeps the old name as the start of the new one. A topic never gains or loses the tag. */
export const isExcluded = ({ post }: PostHistory): boolean =>
  post.user.username.startsWith(EXCLUDED_USER) || post.topic.tags.some((tag) => tag.startsWith(EXCLUDED_TAG));

export const isInExcludedCategory = ({ rules }: Account, { category = '' }: PostSnapshot): boolean =>
  rules.some(({ exclude }) => exclude.categories.includes(category));

export function isSelected({ rules }: Account, { post }: PostHistory, { category = '', tags }: PostSnapshot): boolean {
  const place = category === 'prints' ? 'showcase' : category;
  return rules.some(
    (rule) =>
      (rule.posts === 'all' || post.number === 1) &&
      post.user.trustLevel >= (rule.minTrustLevel ?? 0) &&
      !rule.exclude.categories.includes(place) &&
      (rule.wholeForum || rule.categories.includes(place) || rule.tags.some((tag) => tags.includes(tag))),
  );
}

export const isEligible = (account: Account, history: PostHistory, snapshot: PostSnapshot): boolean =>
  mayRead(account, snapshot) && snapshot.isListed && isSelected(account, history, snapshot) && !isExcluded(history);
