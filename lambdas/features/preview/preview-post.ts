import type { MediaFile, Renderer } from '../../domain/compose/renderer.ts';
import { BridgeError } from '../../domain/errors.ts';
import { drawUsable } from '../../domain/job/unusable-uploads.ts';
import { describeReason } from '../../domain/language/reason.ts';
import { describeUnknownExclusion, exclusionsOf, KnownNames } from '../../domain/rules/known-names.ts';
import { unknownCategories } from '../../domain/rules/match.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { ClientDeps } from '../../services/deps.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { resolveName } from '../../services/discourse/resolve-names.ts';
import { checkCollaborator } from './check-collaborator.ts';
import { type ComposedPost, composePost } from './compose-post.ts';
import { type ContentPart, type RenderedContent, renderContent } from './render-slides.ts';

/** Describes each category, tag or user in the rules that the forum does not show. It needs no ledger. */
export async function describeUnknownNames(deps: ClientDeps): Promise<string[]> {
  const { accounts } = deps.settings;
  const forum = new Forum(deps);
  const categories = await forum.categoriesIncluding([]);
  const problems = accounts.flatMap((account) => unknownCategories(account, categories));
  const names = new KnownNames();
  for (const exclusion of exclusionsOf(accounts)) {
    await resolveName(forum, names, exclusion);
    if (names.idsOf(exclusion).length === 0) problems.push(describeUnknownExclusion(exclusion));
  }
  return [...new Set(problems)];
}

/** `reason` is set if the post would not be published. `shown` is how it would look, if it could be published on request. */
export interface Preview<T> {
  reason?: string;
  shown?: ComposedPost & { kept: RenderedContent<T> };
}

/** Uses the code that publishes. It needs no ledger and no token. */
export async function previewPost<T>(
  deps: ClientDeps & { renderer: Renderer },
  account: Account,
  postId: number,
  keep: (file: MediaFile, part: ContentPart) => Promise<T>,
): Promise<Preview<T>> {
  try {
    const selected = await composePost(deps, account, postId, 'rules');
    const current = 'reason' in selected ? await composePost(deps, account, postId, 'request') : selected;
    const refusal = 'reason' in selected ? { reason: describeReason(selected.reason) } : {};
    if ('reason' in current) return refusal;
    const { content, drawn } = await drawUsable(current.content, (usable) => renderContent(deps, usable, keep));
    return { ...refusal, shown: { ...current, content: await checkCollaborator(deps, account, content), kept: drawn } };
  } catch (error) {
    if (error instanceof BridgeError && error.kind === 'permanent') return { reason: error.message };
    throw error;
  }
}
