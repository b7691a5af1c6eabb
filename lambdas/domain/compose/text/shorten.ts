const graphemes = new Intl.Segmenter('en', { granularity: 'grapheme' });

/** The most characters that are dropped to end on a whole word. Some scripts have no spaces. */
const LONGEST_WORD = 30;

/** The longest prefix of at most `max` UTF-16 units that does not split a grapheme. */
export function cutAtGrapheme(text: string, max: number): string {
  if (text.length <= max) return text;
  return text.slice(0, graphemes.segment(text.slice(0, max + 2)).containing(max)?.index ?? 0);
}

/** At most `max` UTF-16 units, ellipsis included, ending at a word or else a grapheme. */
export function shortenText(text: string, max: number): string {
  if (text.length <= max) return text;
  let head = cutAtGrapheme(text, Math.max(0, max - 1));
  const gap = Math.max(text.lastIndexOf(' ', head.length), text.lastIndexOf('\n', head.length));
  if (gap > 0 && head.length - gap <= LONGEST_WORD) head = cutAtGrapheme(text, gap);
  head = head.trimEnd().replace(/[,;:.…]{1,3}$/, '');
  return head && `${head}…`;
}
