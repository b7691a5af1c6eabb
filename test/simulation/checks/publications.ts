import type { Account } from '../../../lambdas/domain/settings/schema.ts';
import type { InstagramPost } from '../../../sandbox/instagram/model.ts';
import type { PostHistory } from '../ground-truth.ts';
import { labelsOf, type UploadLabel } from '../media.ts';
import type { HttpCall } from '../recording.ts';
import type { World } from '../world.ts';

/** A post that the bridge made, as the sandbox's feed shows it. */
export interface Publication {
  post: InstagramPost;
  /** The forum post that its caption links to. */
  postId: number;
  labels: UploadLabel[];
  contentId: number | undefined;
  /** The forum post with these photos, and any copies of it. */
  histories: PostHistory[];
  /** The one among them that the caption links to. */
  history: PostHistory | undefined;
  /** When the worker sent `media_publish`. `before` has the worker's earlier calls. */
  sentAt: number;
  before: HttpCall[];
  /** When that worker's invocation began. */
  startedAt: number;
  /** The job that the worker was given. */
  job: string | undefined;
}

/** Returns one sentence for each violation. */
export type Check = (world: World, account: Account, publications: Publication[]) => Iterable<string>;

export function publicationsOf(
  { instagram, recording, histories }: World,
  account: Account,
  posts = instagram.feed(account.id),
): Publication[] {
  const calls = recording.invocations.flatMap(({ httpCalls, startedAt, job }) =>
    httpCalls.flatMap(({ path, body, sentAt }, index) =>
      path.endsWith('/media_publish') ? [{ body, sentAt, startedAt, job, before: httpCalls.slice(0, index) }] : [],
    ),
  );
  calls.sort((a, b) => a.sentAt - b.sentAt);
  return posts.flatMap((post) => {
    const { containerId, timestamp } = post;
    if (!containerId) return [];
    const call = calls.findLast(({ body, sentAt }) => body.includes(containerId) && sentAt <= timestamp);
    if (!call) throw new Error(`No call made the post ${post.id}.`);
    const labels = labelsOf(post);
    const contentId = labels[0]?.contentId;
    const postId = Number(/(?:\/p\/|^P)(\d+)/m.exec(post.parameters.caption ?? '')?.[1]);
    return [
      {
        ...call,
        post,
        postId,
        labels,
        contentId,
        histories: histories.filter((history) => history.contentId === contentId),
        history: histories.findLast((history) => history.contentId === contentId && history.post.id === postId),
      },
    ];
  });
}
