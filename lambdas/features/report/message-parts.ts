import { shortTitle } from '../../domain/compose/text/short-title.ts';
import type { Job } from '../../domain/job/job.ts';
import type { PlainCode, Wording } from '../../domain/language/reason.ts';
import type { Deps } from '../../services/deps.ts';
import { inlineText } from '../../services/discourse/markdown.ts';

/** What the monthly and the weekly message share. */

export interface MessageOptions {
  /** Without members' text, each post is named by its code and nobody is named. */
  hasMembersText: boolean;
}

export interface PeriodicMessage {
  kind: 'report' | 'week';
  /** Names the month or the week. */
  period: string;
  title: string;
  write(options: MessageOptions): string;
}

/** The items that fit in `maxLength`, and then how many of `total` did not. */
export function limitList(items: string[], maxLength: number, { say }: Wording, total = items.length): string[] {
  let length = 0;
  const kept = items.filter((item) => {
    length += item.length + 3;
    return length <= maxLength;
  });
  return kept.length < total ? [...kept, say({ code: 'queueMore', count: total - kept.length })] : kept;
}

export const toBullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join('\n');

export const toSection = ({ say }: Wording, heading: PlainCode, body: string): string =>
  body && `### ${say(heading)}\n\n${body}`;

export function linkToPost(
  { settings }: Deps,
  { postId, title }: Pick<Job, 'postId' | 'title'>,
  { say }: Wording,
  { hasMembersText }: MessageOptions,
): string {
  const label = (hasMembersText && inlineText(shortTitle(title))) || say({ code: 'alertPost', id: `P${postId}` });
  return `[${label}](${settings.forum.url}/p/${postId})`;
}
