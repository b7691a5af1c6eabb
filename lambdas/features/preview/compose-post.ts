import type { ComposeInput, Composition } from '../../domain/compose/compose.ts';
import { hashOf } from '../../domain/hash.ts';
import type { Content } from '../../domain/job/content.ts';
import { applyEdits } from '../../domain/job/edits.ts';
import { isIn } from '../../domain/job/job.ts';
import { fingerprintPost } from '../../domain/job/source.ts';
import { ENGLISH_WORDING, type Reason } from '../../domain/language/reason.ts';
import { KnownNames, type RuleName } from '../../domain/rules/known-names.ts';
import type { LikeCount } from '../../domain/rules/likes.ts';
import type { Account, Rule } from '../../domain/settings/schema.ts';
import type { ClientDeps, Deps } from '../../services/deps.ts';
import { isBridgeConversation } from '../../services/discourse/bridge-conversation.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { fetchConsent, fetchInstagramHandle } from '../../services/discourse/members.ts';
import { readVisiblePost, type VisiblePost } from '../../services/discourse/visibility.ts';
import type { Member } from '../../services/ledger/member.ts';
import { hasRefused } from '../../services/ledger/member.ts';
import { RuleSelection, type Selector } from './rule-selection.ts';

type ComposePostDeps = ClientDeps & Partial<Pick<Deps, 'ledger'>>;

/** A post as it would go out now. */
export interface ComposedPost extends VisiblePost {
  rule: Rule;
  content: Content;
  body: string;
  /** The fingerprints of all the post's pictures and videos. */
  uploads: string[];
  likes: LikeCount;
  /** For a post that a person asked for: why the rules would not have selected it. */
  overruled: Reason | undefined;
  /** An exclusion that the bridge can no longer read. It may apply to this post. */
  unreadableExclusion: RuleName | undefined;
  /** The rule has `askConsent`, and the author's profile does not say yes. */
  needsAnswer: boolean;
  /** What the author last wrote to the bridge. */
  authorWords: Member['lastWords'];
  /** When the privacy check began. */
  readAt: number;
}

export interface NotPublishable {
  reason: Reason;
  /** Set if the post is visible. */
  visible?: VisiblePost;
  /** Set if only the author's consent is missing: the rule that asks for it. */
  consentRule?: Rule;
  hasNothingToShow?: boolean;
  /** The author has said no to this post. */
  isRefused?: boolean;
}

let composer: Promise<typeof import('../../domain/compose/compose.ts')> | undefined;

/** The composer is loaded late, because most of the publisher's messages need no HTML parser and no templates. */
export function loadComposer() {
  composer ??= import('../../domain/compose/compose.ts');
  return composer;
}

const listRuleInputs = (rule: Rule) => [rule.caption, rule.firstComment, rule.maxPhotos, rule.cover, rule.withoutPhoto];

/** Hashes all that a person can change to get other words or slides. How we compose them, and in which language, is left out. */
function hashInput({ settings, rule, post, topic, site, category, handle }: ComposeInput): string {
  const { url, publicUrl = url, mediaHosts } = settings.forum;
  const byAuthor = [fingerprintPost(post, topic), post.username, post.name, handle];
  // These count only when they are set, so that stored hashes keep their meaning.
  const optional = [
    rule.collaborate && 'collaborate',
    rule.story && 'story',
    !rule.caption && rule.linkOnComment?.[0],
    // The date of a recurring event moves on without an edit.
    post.event?.recurrence && post.event.startsAt,
  ].filter(Boolean);
  return hashOf(byAuthor, listRuleInputs(rule), [topic.tags, category, site.title, publicUrl, mediaHosts], ...optional);
}

/** A story goes out only while its post is as it was published. So a post that went out in English stays English until then. */
async function composeForPendingStory(
  { ledger }: ComposePostDeps,
  input: ComposeInput,
): Promise<Composition | undefined> {
  if (!input.rule.story || input.wording.language === 'en') return undefined;
  const job = await ledger?.newestJob(input.account.id, input.post.id);
  if (!job || !isIn(job, 'published') || job.status.publication.story?.state !== 'pending') return undefined;
  const settings = { ...input.settings, language: 'en' };
  const english = (await loadComposer()).compose({ ...input, settings, wording: ENGLISH_WORDING });
  if ('reason' in english) return undefined;
  const { key } = applyEdits(english.content, job, fingerprintPost(input.post, input.topic));
  return key === job.content?.key ? english : undefined;
}

/** Stops a post whose author has said no, or lacks a consent that the rule does not ask for by message. */
async function checkConsent(
  forum: Forum,
  member: Member | undefined,
  visible: VisiblePost,
  rule: Rule,
): Promise<{ needsAnswer: boolean } | NotPublishable> {
  const { username } = visible.post;
  if (hasRefused(member, visible.post.id)) return { reason: { code: 'refused', username }, visible, isRefused: true };
  const hasConsent = rule.needsConsent || rule.askConsent ? await fetchConsent(forum, username) : true;
  if (hasConsent || rule.askConsent) return { needsAnswer: !hasConsent };
  const reason: Reason = { code: hasConsent === false ? 'noProfileConsent' : 'profileUnreadable', username };
  return { reason, visible, consentRule: rule };
}

/** Reloads a post, checks that it may be shown, applies today's rules and composes. `keptLikes` are those of its job. */
export async function composePost(
  deps: ComposePostDeps,
  account: Account,
  postId: number,
  selector: Selector,
  keptLikes?: LikeCount,
): Promise<ComposedPost | NotPublishable> {
  const forum = new Forum(deps);
  const readAt = deps.clock.now();
  const visible = await readVisiblePost(forum, account, postId);
  if ('reason' in visible) return visible;

  const { post, topic, isPrivate } = visible;
  if (await isBridgeConversation(deps, forum, post)) return { reason: { code: 'conversation' }, visible };
  const { categoryId } = topic;
  const categories = await forum.categories(categoryId);
  const { accounts } = deps.settings;
  const names = (await deps.ledger?.knownNames.load([account])) ?? new KnownNames();
  const likes = keptLikes ?? { count: post.likes, at: readAt };
  const selection = new RuleSelection(forum, account, visible, categories, names, likes);
  await selection.resolveNames();
  await deps.ledger?.knownNames.saveChanges(names, accounts);
  const selected = selection.ruleFor(selector);
  if ('reason' in selected) return { ...selected, visible };
  const { rule, overruled } = selected;

  const member = await deps.ledger?.authorOf(post);
  const consent = await checkConsent(forum, member, visible, rule);
  if ('reason' in consent) return consent;
  // This comes after the consent, so that a long wait for consent costs no more requests.
  if (selector !== 'request') {
    await selection.confirmExclusions();
    await deps.ledger?.knownNames.saveChanges(names, accounts);
    const confirmed = selector === 'rules' ? selection.result() : selection.exclusion();
    if (confirmed && 'reason' in confirmed) return { ...confirmed, visible };
  }
  const [unreadableExclusion] = selector === 'request' ? [] : names.unreadableExclusions(account);

  const category = categories.get(categoryId)?.name ?? '';
  const site = await forum.site();
  const { handle, isProfileHidden, isUnreadable } = await fetchInstagramHandle(forum, post.username, isPrivate);
  const wording = await forum.wording();
  const input = { settings: deps.settings, account, rule, post, topic, isPrivate, site, wording, category, handle };
  const withLikes = {
    ...input,
    categoryColor: categories.get(categoryId)?.color,
    post: { ...post, likes: likes.count },
  };
  const composition = (await composeForPendingStory(deps, withLikes)) ?? (await loadComposer()).compose(withLikes);
  if ('reason' in composition) return { ...composition, visible, hasNothingToShow: true };
  const content = {
    ...composition.content,
    notes: [...composition.content.notes, ...(isUnreadable ? [{ code: 'handleUnreadable' } as const] : [])],
    // Stored hashes lack the handle of a hidden profile. With that handle, a published post would look changed.
    inputHash: hashInput(isProfileHidden ? { ...input, handle: undefined } : input),
    ruleHash: hashOf(
      listRuleInputs(rule),
      rule.collaborate,
      rule.story,
      deps.settings.language,
      deps.settings.messages,
    ),
    postFingerprint: fingerprintPost(post, topic),
  };
  return {
    ...visible,
    ...composition,
    content,
    rule,
    likes,
    readAt,
    overruled,
    unreadableExclusion,
    needsAnswer: consent.needsAnswer,
    authorWords: member?.lastWords,
  };
}
