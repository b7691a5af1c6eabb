import { shortTitle } from '../../domain/compose/text/short-title.ts';
import type { PlainCode, Wording } from '../../domain/language/reason.ts';
import type { Deps } from '../../services/deps.ts';
import { inlineText, sayInMarkdown } from '../../services/discourse/markdown.ts';
import type { Report, ReportedPost } from './read-report.ts';
import { dayOf, describeInsights, describeTotals, formatList, nameOfMonth } from './report-words.ts';

/** Together with the five best posts, these keep the message under Discourse's limit of 32,000 characters. */
const MAX_POSTS_LENGTH = 18_000;
const MAX_MEMBERS_LENGTH = 4000;

/** The items that fit in `maxLength`, and then how many did not. */
function limitList(items: string[], maxLength: number, { say }: Wording): string[] {
  let length = 0;
  const kept = items.filter((item) => {
    length += item.length + 3;
    return length <= maxLength;
  });
  return kept.length < items.length ? [...kept, say({ code: 'queueMore', count: items.length - kept.length })] : kept;
}

/** The report in Markdown. Without members' text, each post is named by its code and nobody is named. */
export function writeReportMessage(
  deps: Deps,
  report: Report,
  wording: Wording,
  { hasMembersText }: { hasMembersText: boolean },
): string {
  const { say } = wording;
  const name = ({ postId, title, username }: ReportedPost) => {
    const label = (hasMembersText && inlineText(shortTitle(title))) || say({ code: 'alertPost', id: `P${postId}` });
    const post = `[${label}](${deps.settings.forum.url}/p/${postId})`;
    return hasMembersText ? sayInMarkdown(wording, { code: 'reportPostBy', post, name: inlineText(username) }) : post;
  };
  const whereabouts = ({ removed, permalink }: ReportedPost) =>
    removed ? ` · ${say('reportTakenDown')}` : permalink ? ` · [Instagram](<${encodeURI(permalink)}>)` : '';
  const section = (heading: PlainCode, body: string) => (body ? [`### ${say(heading)}`, body] : []);

  const best = report.best.map(
    (post, index) => `${index + 1}. ${name(post)}\n   ${describeInsights(post.insights, wording)}`,
  );
  const members = report.members.map(
    ({ username, posts }) => inlineText(username) + (posts > 1 ? ` (${posts.toLocaleString(wording.language)})` : ''),
  );
  const posts = report.posts.map((post) => `${dayOf(report, post, wording)}: ${name(post)}${whereabouts(post)}`);
  const lines = limitList(posts, MAX_POSTS_LENGTH, wording).map((line) => `- ${line}`);
  const account = deps.settings.accounts.length > 1 ? ` (${inlineText(report.account)})` : '';
  return [
    `**${say({ code: 'reportHeading', month: nameOfMonth(report, wording) })}**${account}`,
    describeTotals(report, wording).join(' '),
    report.notes.join(' '),
    hasMembersText ? '' : say('reportNoNames'),
    ...section('reportBest', best.join('\n')),
    ...section(
      'reportMembers',
      hasMembersText ? formatList(limitList(members, MAX_MEMBERS_LENGTH, wording), wording) : '',
    ),
    ...section('reportPosts', lines.join('\n')),
  ]
    .filter(Boolean)
    .join('\n\n');
}
