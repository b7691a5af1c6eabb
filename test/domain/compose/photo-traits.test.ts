import { expect, it } from 'vitest';
import { lightboxImage } from '../../../sandbox/forum/forum.ts';
import { createRenderer } from './pictures/render-case.ts';
import { composeContent, upload } from './text/compose-input.ts';

it.each([
  ['a 3:4 photo', [upload('a', 1200, 1600)], 'pad', true],
  ['a 3:4 photo that is blurred', [upload('a', 1200, 1600)], 'blur', false],
  ['a 4:3 photo', [upload('a')], 'pad', false],
  ['a 9:16 photo', [upload('a', 900, 1600)], 'pad', false],
  ['two photos of nearly one ratio', [upload('a'), upload('b', 1680, 1200)], 'pad', true],
  ['an AVIF', [upload('a', 1600, 1200, 'avif')], 'crop', true],
])('an earlier release’s approval of %s ends only if the drawing may differ', (_, photos, fit, differs) => {
  const content = composeContent({ cooked: photos.map((photo) => lightboxImage(photo)).join(''), rule: { fit } });
  const { hashDrawing } = createRenderer();
  expect(hashDrawing(content) !== hashDrawing({ ...content, photoTraits: undefined })).toBe(differs);
});
