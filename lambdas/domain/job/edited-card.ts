import { MAX_ALT } from '../compose/text/alt-text.ts';
import { shortenText } from '../compose/text/shorten.ts';
import { hashOf } from '../hash.ts';
import type { Card, Content } from './content.ts';
import type { CardWords, Edits } from './parts.ts';

/** The card whose words an edit changes: a reel's cover, or else the card with the headline. */
export const findEditableCard = ({ cover, slides }: Pick<Content, 'cover' | 'slides'>): Card | undefined =>
  cover ?? slides.find((slide): slide is Card => slide.kind === 'card' && slide.layout?.kind !== 'section');

export const listUploads = ({ slides }: Content): string[] =>
  slides.flatMap(({ kind, fingerprint }) => (kind === 'card' ? [] : fingerprint));

/** Puts a moderator's card in the place of uploads that could not go out. A new upload of the author ends that choice. */
export function withChosenCard(
  content: Content,
  { card: words, cardReplaces }: Pick<Edits, 'card' | 'cardReplaces'>,
): Content {
  if (!words) return content;
  const { credits } = content;
  const uploads = listUploads(content);
  if (uploads.length === 0) return { ...content, whyNoPicture: undefined };
  if (!credits || !uploads.every((each) => cardReplaces?.includes(each))) return content;
  const card = rewordCard({ kind: 'card', fingerprint: '', ...words, ...credits }, words);
  return { ...content, slides: [card], cover: undefined, notes: [...content.notes, { code: 'cardChosen' }] };
}

/** An event keeps its date and place, and a poll keeps its options. */
export function rewordCard(card: Card, { title, text }: CardWords): Card {
  const { author, forum, layout } = card;
  const details =
    layout?.kind === 'event'
      ? [layout.when, layout.where]
      : layout?.kind === 'poll'
        ? [layout.options.join(' / ')]
        : [];
  const alt = shortenText([title, text, ...details].filter(Boolean).join(' — ').replace(/\n+/g, ' '), MAX_ALT);
  return { ...card, title, text, alt, fingerprint: hashOf(title, text, author, forum, ...(layout ? [layout] : [])) };
}
