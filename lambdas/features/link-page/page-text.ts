import { shortTitle } from '../../domain/compose/text/short-title.ts';
import type { Wording } from '../../domain/language/reason.ts';
import { publicForumUrl } from '../../domain/settings/public-url.ts';
import type { Settings } from '../../domain/settings/schema.ts';
import { inlineText } from '../../services/discourse/markdown.ts';
import { markAsOwn } from '../../services/discourse/own-posts.ts';
import type { Link } from './list-links.ts';

/** A table's column is as wide as its longest word, so a long word gets soft hyphens. Other scripts wrap by themselves. */
const allowBreaks = (title: string) =>
  title.replace(/(?:[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d_./]\p{M}*){17,}/gu, (word) =>
    word.replace(/(?:\P{M}\p{M}*){8}(?=.{3})/gu, '$&\u00AD'),
  );

/** The page's Markdown: a table of two columns. Without titles, each link is named by its post's code. */
export function writePage(
  settings: Settings,
  { say }: Wording,
  links: Link[],
  thumbnails: (string | undefined)[],
  { hasTitles }: { hasTitles: boolean },
): string {
  const introduction = say({
    code: 'linkPageIntroduction',
    details: [{ code: links.length > 0 ? 'linkPageHint' : 'linkPageEmpty' }],
  });
  if (links.length === 0) return markAsOwn(introduction);
  const cells = links.map((link, index) => {
    const label =
      (hasTitles && inlineText(allowBreaks(shortTitle(link.topic.title)))) ||
      say({ code: 'linkPagePost', postCode: `P${link.post.id}` });
    const address = `${publicForumUrl(settings)}/p/${link.post.id}`;
    const parts = [thumbnails[index], label].flatMap((part) => (part ? `[${part}](${address})` : []));
    // In a table, a bar ends the cell even within inline code.
    return parts.join('<br>').replaceAll('|', '\\|');
  });
  const rows = cells.flatMap((cell, index) => (index % 2 ? [] : `| ${cell} | ${cells[index + 1] ?? ''} |`));
  return [markAsOwn(introduction), '', '| | |', '|:-:|:-:|', ...rows].join('\n');
}
