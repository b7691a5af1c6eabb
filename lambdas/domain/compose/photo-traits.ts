import { type AnyNode, isTag } from 'domhandler';
import type { Content, Slide } from '../job/content.ts';
import { chooseFrame, MAX_CROPPED_SHARE, MAX_THIN_SHARE, paddingShare } from './pictures/frame-size.ts';
import type { Size } from './pictures/raster.ts';

type Photo = Extract<Slide, { kind: 'photo' }>;

/** The forum rounds the size at which it shows a photo. */
const ROUNDING = 0.005;

const listImages = (nodes: AnyNode[]): Record<string, string>[] =>
  nodes.filter(isTag).flatMap((node) => (node.name === 'img' ? [node.attribs] : listImages(node.children)));

function findShownSize({ source, fingerprint }: Photo, images: Record<string, string>[]): Size | undefined {
  const image = images.find(({ src }) => src === source || src?.includes(fingerprint));
  const size = { width: Number(image?.width), height: Number(image?.height) };
  return size.width > 0 && size.height > 0 ? size : undefined;
}

/** An edit can drop slides, so any photo may come to decide the frame. */
function mayLeaveThinBars(sizes: Size[]): boolean {
  const shares = sizes.flatMap((first) => sizes.map((size) => paddingShare(size, chooseFrame([first]))));
  return shares.some((share) => share > MAX_CROPPED_SHARE - ROUNDING && share < MAX_THIN_SHARE + ROUNDING);
}

/** Tells from the post alone, before any download, what drawing its photos may involve. An unknown size counts as a yes. */
export function findPhotoTraits(slides: Slide[], nodes: AnyNode[]): Content['photoTraits'] {
  const photos = slides.filter((slide) => slide.kind === 'photo');
  const images = listImages(nodes);
  const sizes = photos.flatMap((photo) => findShownSize(photo, images) ?? []);
  const mayHaveThinBars = sizes.length < photos.length || mayLeaveThinBars(sizes);
  const mayBeHdr = photos.some(({ source }) => /\.avif(?:$|[?#])/i.test(source));
  return mayHaveThinBars || mayBeHdr ? { mayHaveThinBars, mayBeHdr } : undefined;
}
