import type { Rule } from '../../../domain/settings/schema.ts';
import { type CheckResult, warning } from './finding.ts';

/** Whoever tags a topic cannot know what others will reply later. */
export const publishesUnseenReplies = ({ tags, posts, approval }: Rule): boolean =>
  tags.length > 0 && posts === 'all' && !approval;

export const warnOfUnseenReplies = ({ tags }: Rule): CheckResult =>
  warning(
    `With \`posts: all\`, later replies in a topic tagged ${tags.join(' or ')} are published although nobody chose them. Set \`approval: true\` on the rule, or use \`posts: first\`.`,
  );
