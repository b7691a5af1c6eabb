import { shortTitle } from '../../domain/compose/text/short-title.ts';
import type { Deps } from '../../services/deps.ts';
import { inlineText, linkText } from '../../services/discourse/markdown.ts';
import type { Report, ReportedPost } from './read-report.ts';
import { dayOf, describeInsights, describeTotals, nameOfMonth } from './report-words.ts';

/** Together with the five best posts, these keep the message under Discourse's limit of 32,000 characters. */
const MAX_POSTS_LENGTH = 18_000;
const MAX_MEMBERS_LENGTH = 4000;

/** The items that fit in `maxLength`, and then how many did not. */
function limitList(items: string[], maxLength: number): string[] {
  let length = 0;
  const kept = items.filter((item) => {
    length += item.length + 3;
    return length <= maxLength;
  });
  return kept.length < items.length ? [...kept, `and ${items.length - kept.length} more`] : kept;
}

/** The report in Markdown. Without members' text, each post is named by its code and nobody is named. */
export function writeReportMessage(
  deps: Deps,
  report: Report,
  { hasMembersText }: { hasMembersText: boolean },
): string {
  const name = ({ postId, title, username }: ReportedPost) => {
    const label = (hasMembersText && linkText(shortTitle(title))) || `Post P${postId}`;
    return `[${label}](${deps.settings.forum.url}/p/${postId})${hasMembersText ? ` by ${inlineText(username)}` : ''}`;
  };
  const whereabouts = ({ removed, permalink }: ReportedPost) =>
    removed ? ' · taken down' : permalink ? ` · [Instagram](<${encodeURI(permalink)}>)` : '';
  const section = (heading: string, body: string) => (body ? [`### ${heading}`, body] : []);

  const best = report.best.map((post, index) => `${index + 1}. ${name(post)}\n   ${describeInsights(post.insights)}`);
  const members = report.members.map(({ username, posts }) => inlineText(username) + (posts > 1 ? ` (${posts})` : ''));
  const posts = report.posts.map((post) => `${dayOf(report, post)}: ${name(post)}${whereabouts(post)}`);
  const lines = limitList(posts, MAX_POSTS_LENGTH).map((line) => `- ${line}`);
  const account = deps.settings.accounts.length > 1 ? ` (${inlineText(report.account)})` : '';
  return [
    `**Instagram in ${nameOfMonth(report)}**${account}`,
    describeTotals(report).join(' '),
    report.notes.join(' '),
    hasMembersText ? '' : 'Titles and names are left out, because the forum refused the message with them.',
    ...section('Best posts', best.join('\n')),
    ...section('Featured members', hasMembersText ? limitList(members, MAX_MEMBERS_LENGTH).join(', ') : ''),
    ...section('What went out', lines.join('\n')),
  ]
    .filter(Boolean)
    .join('\n\n');
}
