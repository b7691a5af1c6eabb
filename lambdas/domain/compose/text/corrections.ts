import type { Line } from './line-builder.ts';

const LABEL =
  /^[^\p{L}\p{N}]{0,4}(?:edit|updated?|correction|nachtrag|korrektur|màj|mise à jour|actualización|atualização|aggiornamento|aktualizacja|upd|обновление|追記|訂正|更新|更正|수정|تحديث)(?: ?[\d(][^:：]{0,20})? ?(?:[:：\]】]| [-–—] )/iu;
/** A word in capitals that opens a sentence, and is too long to be an acronym. */
const CAPITALS = /^[^\p{L}\p{N}]{0,4}\p{Lu}{6,}(?:[:,!]| \p{Ll}| [-–—:] |$)/u;

/** Whether a line may overrule the rest of the post, as "Update: cancelled" does. No shortened form may lose it. */
const isCorrection = ({ text }: Line, isLast: boolean): boolean =>
  !/[:：]$/.test(text) && (LABEL.test(text) || (isLast && CAPITALS.test(text)));

/** The post's last correction. */
export const findCorrection = (lines: Line[]): Line | undefined =>
  lines.findLast((line, index) => isCorrection(line, index === lines.length - 1));
