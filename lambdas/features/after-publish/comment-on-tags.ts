import { BridgeError } from '../../domain/errors.ts';
import { findInOutbox, queueComment } from '../../domain/job/queue-comment.ts';
import { withDetails } from '../../domain/language/reason.ts';
import { findRulesOfLivePost, tagCommentsOf } from '../../domain/rules/when-tagged.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { fetchInstagramHandle } from '../../services/discourse/members.ts';
import type { VisiblePost } from '../../services/discourse/visibility.ts';
import { loadComposer } from '../preview/compose-post.ts';
import type { PublishedJobContext } from './published-job-context.ts';

/** The link page is updated as soon as it may be edited again. */
async function setTagged(context: PublishedJobContext, isTagged: true | undefined): Promise<void> {
  const { deps, account, job } = context;
  if (job.status.isTagged === isTagged) return;
  context.change({ isTagged });
  if (!account.linkInBio) return;
  await context.save();
  await deps.ledger.changeAccount(account.id, (state) =>
    state.linkPage ? { ...state, linkPage: { ...state.linkPage, dueAt: state.linkPage.notBefore } } : state,
  );
}

/** Applies `whenTagged`. The outbox takes each tag's comment once, also if the topic loses the tag and gets it again. */
export async function commentOnTags(context: PublishedJobContext, visible: VisiblePost): Promise<void> {
  const { deps, account, job } = context;
  if (!account.rules.some((rule) => rule.whenTagged)) return setTagged(context, undefined);
  const { post, topic, isPrivate, allTags, allTagIds } = visible;
  const forum = new Forum(deps);
  const tags = (await deps.ledger.knownNames.load([account])).tagsOf({ tags: allTags, tagIds: allTagIds });
  const categories = await forum.categories(topic.categoryId);
  const found = findRulesOfLivePost(account, job.ruleSnapshot?.ruleKey, topic.categoryId, categories);
  // A post that a person asked for falls back on the first rule, as it did when it went out.
  const rules = found.length === 0 && job.origin === 'person' ? account.rules.slice(0, 1) : found;
  const comments = rules.flatMap((rule) =>
    tagCommentsOf(rule).flatMap(([tag, template]) => (tags.includes(tag) ? { rule, tag, template } : [])),
  );
  await setTagged(context, comments.length > 0 || undefined);
  // The comment waits until a person has decided that the post stays.
  if (job.status.removal) return;

  for (const { rule, tag, template } of comments) {
    const key = `tag:${tag}`;
    if (findInOutbox(context.job, key)) continue;
    const { handle } = await fetchInstagramHandle(forum, post.username, isPrivate);
    const category = categories.get(topic.categoryId)?.name ?? '';
    const input = {
      ...visible,
      settings: deps.settings,
      account,
      rule,
      site: await forum.site(),
      wording: await forum.wording(),
      category,
      handle,
    };
    try {
      const text = (await loadComposer()).composeTagComment(input, template);
      if (text) context.job = queueComment(context.job, { key, text }, context.now);
    } catch (error) {
      if (!(error instanceof BridgeError)) throw error;
      context.addNote(withDetails({ code: 'commentRefused', text: `#${tag}` }, error.message));
    }
  }
}
