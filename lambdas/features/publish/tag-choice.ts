import type { Job } from '../../domain/job/job.ts';
import { fingerprintPost } from '../../domain/job/source.ts';
import { normalizeName } from '../../domain/settings/values.ts';
import type { Deps } from '../../services/deps.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { fetchRevisions, type Revision } from '../../services/discourse/revisions.ts';
import { UNTAGGED_POST_ITEM } from '../discover/untagged-post.ts';
import type { ComposedPost } from '../preview/compose-post.ts';

/** `chosen` means that someone other than the author added the tag, and that the post is still as they saw it. */
export type TagChoice = 'notChosen' | 'chosen' | 'changedSince';

/** Discourse's `system` user edits a post to store linked images, or to remove a full quote. */
const isEdit = ({ changesText, username }: Revision) => changesText && username !== 'system';

/** Bulk tagging on older forums and hidden tags leave no revision that the bridge can read, and history can be private. */
async function compareWithUntagged(
  { ledger }: Deps,
  job: Job,
  { post, topic }: ComposedPost,
  revisions: Revision[] | undefined,
): Promise<TagChoice> {
  const untaggedAt = job.source?.untaggedAt;
  // The topic had its tag when the bridge first saw it.
  if (untaggedAt === undefined) return 'notChosen';
  if (revisions?.some((revision) => isEdit(revision) && revision.at > untaggedAt)) return 'changedSince';
  if (post.updatedAt <= untaggedAt) return 'chosen';

  // Tagging changes `updatedAt` too, so the earlier text decides where it is known.
  const untagged = await ledger.store(UNTAGGED_POST_ITEM).get(String(post.id));
  const isChanged = untagged ? untagged.fingerprint !== fingerprintPost(post, topic) : revisions === undefined;
  return isChanged ? 'changedSince' : 'chosen';
}

/** Finds out whether a person chose this post by tagging it, and whether it was edited after that. */
export async function checkTagChoice(deps: Deps, job: Job, composed: ComposedPost): Promise<TagChoice> {
  const { post, rule, allTags } = composed;
  const isDecided = job.source?.fingerprint !== undefined || job.review.state === 'approved';
  if (isDecided || job.origin === 'person' || rule.tags.length === 0 || post.number !== 1) return 'notChosen';

  // After a rename or a merge, a revision can name the rule's tag differently.
  const tags = rule.tags.some((tag) => allTags.includes(tag)) ? rule.tags : [...rule.tags, ...allTags];
  const addsTag = ({ addedTags }: Revision) => addedTags.some((tag) => tags.includes(tag));
  const revisions = await fetchRevisions(new Forum(deps), post, addsTag);
  const tagging = revisions?.find(addsTag);
  if (!revisions || !tagging) return compareWithUntagged(deps, job, composed, revisions);

  if (tagging.username === normalizeName(post.username)) return 'notChosen';
  return revisions.some((each) => isEdit(each) && each.username !== tagging.username) ? 'changedSince' : 'chosen';
}
