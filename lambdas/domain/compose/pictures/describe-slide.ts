import type { Slide } from '../../job/content.ts';
import type { Reason } from '../../language/reason.ts';
import { shortenText } from '../text/shorten.ts';

const MAX_NAME = 60;

/** Names a slide at the start of a sentence, as its author would find it in the post. */
export function describeSlide(slides: Slide[], index: number): Reason {
  const slide = slides[index];
  if (!slide || slide.kind === 'card') return { code: 'fileCard' };
  const alike: Slide[] = slides.filter(({ kind }) => kind === slide.kind);
  const code = slide.kind === 'photo' ? 'filePicture' : 'fileVideo';
  const file: Reason = { code, number: alike.indexOf(slide) + 1, count: alike.length };
  const name = (slide.kind === 'photo' && slide.alt) || slide.name;
  return name ? { code: 'fileNamed', file, name: shortenText(name, MAX_NAME) } : file;
}
