import {
  describeUnknownExclusion,
  describeUnreadableExclusion,
  type KnownNames,
  type RuleName,
} from '../../../domain/rules/known-names.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import { resolveName } from '../../../services/discourse/resolve-names.ts';
import { type CheckResult, failed, ok, warning } from './finding.ts';
import { describeOtherNames } from './tags.ts';

/** A mistyped exclusion matches nothing, so the posts that it should exclude are published. */
export async function checkExclusion(forum: Forum, names: KnownNames, exclusion: RuleName): Promise<CheckResult> {
  await resolveName(forum, names, exclusion);
  if (names.get(exclusion)?.isUnreadable) return failed(describeUnreadableExclusion(exclusion));
  const ids = names.idsOf(exclusion);
  if (ids.length === 0) return warning(describeUnknownExclusion(exclusion));
  return ok(`The ${exclusion.kind} is known by its id (${ids.join(', ')}).${describeOtherNames(names, exclusion)}`);
}
