import type { Slide } from '../../job/content.ts';
import { shortenText } from '../text/shorten.ts';

const MAX_NAME = 60;

/** Names a slide at the start of a sentence, as its author would find it in the post. */
export function describeSlide(slides: Slide[], index: number): string {
  const slide = slides[index];
  if (!slide || slide.kind === 'card') return 'The card';
  const noun = slide.kind === 'photo' ? 'Picture' : 'Video';
  const alike: Slide[] = slides.filter(({ kind }) => kind === slide.kind);
  const position =
    alike.length > 1 ? `${noun} ${alike.indexOf(slide) + 1} of ${alike.length}` : `The ${noun.toLowerCase()}`;
  const name = (slide.kind === 'photo' && slide.alt) || slide.name;
  return name ? `${position} (“${shortenText(name, MAX_NAME)}”)` : position;
}
