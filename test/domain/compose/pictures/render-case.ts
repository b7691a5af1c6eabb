import { buffer } from 'node:stream/consumers';
import type { Download, MediaFile, Renderer } from '../../../../lambdas/domain/compose/renderer.ts';
import { createSharpRenderer, type RendererOptions } from '../../../../lambdas/domain/compose/sharp-renderer.ts';
import { BridgeError } from '../../../../lambdas/domain/errors.ts';
import type { Card, Content, Slide } from '../../../../lambdas/domain/job/content.ts';

export type CardText = Partial<Pick<Card, 'title' | 'text' | 'author' | 'forum' | 'layout'>>;

/** One post to render. A buffer becomes a photo slide, and text becomes a card. */
export interface RenderCase {
  slides: (Buffer | CardText)[];
  style?: Partial<Content['style']>;
  brand?: Partial<RendererOptions['brand']>;
  /** The forum's logo. */
  logo?: Buffer;
  renderer?: Renderer;
  download?: Download;
  /** Draws only this story. */
  story?: Content['story'];
  /** Draws only this reel cover. */
  cover?: CardText;
}

export const UPLOADS = 'https://forum.example.com/uploads';

export const createRenderer = (brand: RenderCase['brand'] = {}, folder = '.', publisherMemory = 2048): Renderer =>
  createSharpRenderer({ brand: { fonts: [], stampCode: false, ...brand }, publisherMemory, folder });

export function createContent(slides: Slide[], style: RenderCase['style'] = {}): Content {
  return { key: '', caption: '', slides, style: { fit: 'pad', code: 'P1042', ...style }, isPrivate: false, notes: [] };
}

function toCard(words: CardText): Card {
  const defaults = { title: 'A walnut bowl', text: '', author: 'sample_member', forum: 'Sample Forum' };
  return { kind: 'card', fingerprint: '', ...defaults, ...words };
}

/** Draws all the slides at once, as the publisher does. */
export async function draw({
  slides,
  style,
  brand,
  logo,
  renderer = createRenderer(brand),
  download,
  story,
  cover,
}: RenderCase) {
  const files = new Map([[`${UPLOADS}/logo`, logo]]);
  const described = slides.map((slide, index): Slide => {
    if (!Buffer.isBuffer(slide)) return toCard(slide);
    files.set(`${UPLOADS}/photo-${index}`, slide);
    return { kind: 'photo', fingerprint: '', source: `${UPLOADS}/photo-${index}` };
  });
  async function* serve(source: string) {
    const bytes = files.get(source);
    if (!bytes) throw new BridgeError('permanent', 'The upload is missing.');
    yield bytes;
  }

  const session = await renderer.open(
    { ...createContent(described, { logoUrl: `${UPLOADS}/logo`, ...style }), story, cover: cover && toCard(cover) },
    download ?? serve,
  );
  const read = async (file: Promise<MediaFile>) => {
    const opened = (await file).open();
    return Buffer.isBuffer(opened) ? opened : buffer(opened);
  };
  const only = story ? session.renderStory() : cover && session.renderCover();
  return Promise.all((only ? [only] : slides.map((_, index) => session.render(index))).map(read)).finally(() =>
    session.close(),
  );
}

export async function drawOne(slide: Buffer | CardText, rest: Omit<RenderCase, 'slides'> = {}): Promise<Buffer> {
  return Buffer.concat(await draw({ slides: [slide], ...rest }));
}
