import { type AnyNode, type Element, isTag } from 'domhandler';
import { findOne, textContent } from 'domutils';
import type { PostEvent } from '../../forum.ts';
import type { Slide } from '../../job/content.ts';
import type { Settings } from '../../settings/schema.ts';
import { extractAltText } from './alt-text.ts';
import { isIconOrStrip } from './image-size-filter.ts';
import { compileSelectors, isExcluded } from './parse-cooked-html.ts';
import { removeUnprintable } from './sanitize.ts';
import { shortenText } from './shorten.ts';

type Photo = Extract<Slide, { kind: 'photo' }>;
type Video = Extract<Slide, { kind: 'video' }>;

export interface Uploads {
  /** The photos and videos together, in the post's order. */
  inOrder: (Photo | Video)[];
  photos: Photo[];
  videos: Video[];
  /** Photos that are left out because their host is not known to belong to the forum. */
  onOtherHosts: Photo[];
  /** The number of uploads that the post refers to but the forum cannot find. */
  unresolved: number;
  /** The number of pictures that the forum has replaced with a placeholder. */
  broken: number;
  iconsAndStrips: number;
  /** Animated pictures. Most are other people's reaction GIFs, and only their first frame could be shown. */
  animations: number;
}

const SHA1_UPLOAD_PATH = /\/(?:original|optimized)\/\d+X\/(?:\w+\/)*([\da-f]{40})(?:_\d+_\d+x\d+)?\.\w+$/;
const OTHER_UPLOAD_PATH = /\/uploads\/(?:short-url\/\w+|\w+\/\d+\/[\da-f]{16})\.\w+$/;
const THUMBNAIL = /\/optimized\/(\d+X\/(?:\w+\/)*[\da-f]{40})_\d+_\d+x\d+(\.\w+)$/;
const MAX_ADDRESS = 2000;
const MAX_NAME = 80;

const isIgnoredMedia = compileSelectors(
  'img.emoji, img.avatar, img.site-icon, img.onebox, a.onebox, .onebox-avatar, audio',
);
const isAnimated = compileSelectors('img.animated');
const isLightbox = compileSelectors('a.lightbox');
const isMeta = compileSelectors('.informations');
const isVideo = compileSelectors('video, video > source, [data-video-src]');
const isPlaceholder = compileSelectors('.broken-image, .large-image-placeholder');

/** Recognises an upload by its markup or its path. The host is checked at download, where the error can name it. */
function resolveUpload(address: string | undefined, forumUrl: string, hasUploadMarkup: boolean) {
  const url = address && address.length <= MAX_ADDRESS ? URL.parse(address, `${forumUrl}/`) : null;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  const sha1 = SHA1_UPLOAD_PATH.exec(url.pathname)?.[1];
  if (!sha1 && !hasUploadMarkup && !OTHER_UPLOAD_PATH.test(url.pathname)) return undefined;
  // A picture inside a link has a thumbnail but no lightbox, so the original's URL is derived from the thumbnail's.
  url.pathname = url.pathname.replace(THUMBNAIL, '/original/$1$2');
  return { source: url.href, fingerprint: sha1 ?? url.pathname };
}

/** Discourse keeps a file's name without its extension, which the address still has. */
function readFileName(label: string, source: string): string | undefined {
  const name = shortenText(removeUnprintable(label).trim(), MAX_NAME);
  const extension = /\.\w{2,5}$/.exec(new URL(source).pathname)?.[0] ?? '';
  // Discourse calls every pasted picture "image".
  return name && name !== 'image' ? name + (/\.[a-z]\w{1,3}$/i.test(name) ? '' : extension) : undefined;
}

function isUnresolved({ attribs }: Element): boolean {
  const address = attribs['data-video-src'] ?? attribs.src ?? '';
  return 'data-orig-src' in attribs && /^$|\/images\/transparent\.png$|\/404$/.test(address);
}

/** Finds the post's uploaded photos and videos, in order and without duplicates. The logo is usually on the CDN. */
export function findUploads(
  nodes: AnyNode[],
  { url: forumUrl, mediaHosts }: Settings['forum'],
  logoUrl?: string,
  eventPicture?: PostEvent['picture'],
): Uploads {
  const found: Uploads = {
    inOrder: [],
    photos: [],
    videos: [],
    onOtherHosts: [],
    unresolved: 0,
    broken: 0,
    iconsAndStrips: 0,
    animations: 0,
  };
  const uploadHosts: string[] = [];
  const seen = new Set<string>();
  const isNew = ({ fingerprint }: { fingerprint: string }) => !seen.has(fingerprint) && Boolean(seen.add(fingerprint));

  function addPhoto(image: Element, lightbox: Element | undefined): void {
    const hasUploadMarkup = 'data-base62-sha1' in image.attribs || 'data-download-href' in (lightbox?.attribs ?? {});
    const upload = resolveUpload(lightbox?.attribs.href ?? image.attribs.src, forumUrl, hasUploadMarkup);
    if (!upload) return;
    const meta = lightbox && findOne(isMeta, lightbox.children);
    if (isAnimated(image)) found.animations++;
    else if (isIconOrStrip(image.attribs, meta ? textContent(meta) : '')) found.iconsAndStrips++;
    else {
      const { alt = '' } = image.attribs;
      const name = readFileName(lightbox?.attribs.title || alt, upload.source);
      const photo: Photo = { kind: 'photo', ...upload, name, alt: extractAltText(alt) };
      found.photos.push(photo);
      found.inOrder.push(photo);
      if (hasUploadMarkup) uploadHosts.push(new URL(upload.source).host);
    }
  }

  function addVideo({ attribs }: Element): void {
    const hasUploadMarkup = 'data-orig-src' in attribs || 'data-video-base62-sha1' in attribs;
    const upload = resolveUpload(attribs['data-video-src'] ?? attribs.src, forumUrl, hasUploadMarkup);
    if (!upload || !isNew(upload)) return;
    const video: Video = { kind: 'video', ...upload };
    found.videos.push(video);
    found.inOrder.push(video);
  }

  function visit(node: AnyNode): void {
    if (!isTag(node) || isExcluded(node) || isIgnoredMedia(node)) return;
    const lightbox = isLightbox(node) ? node : undefined;
    const image = lightbox ? findOne(({ name }) => name === 'img', node.children) : node.name === 'img' && node;
    if (isUnresolved(image || node)) found.unresolved++;
    else if (isPlaceholder(node)) found.broken++;
    else if (image) addPhoto(image, lightbox);
    else if (!lightbox) {
      if (isVideo(node)) addVideo(node);
      node.children.forEach(visit);
    }
  }

  // An event's own picture is not in the post's HTML.
  const poster = resolveUpload(eventPicture?.url, forumUrl, true);
  if (poster) {
    const photo: Photo = { kind: 'photo', ...poster, name: readFileName(eventPicture?.name ?? '', poster.source) };
    found.photos.push(photo);
    found.inOrder.push(photo);
    uploadHosts.push(new URL(poster.source).host);
  }
  nodes.forEach(visit);
  // Photos with upload markup show which hosts this forum uses. A photo on any other host may belong to another forum.
  const hosts = [...[forumUrl, logoUrl ?? forumUrl].map((url) => new URL(url).host), ...mediaHosts, ...uploadHosts];
  const isOwn = ({ source }: Photo) => uploadHosts.length === 0 || hosts.includes(new URL(source).host);
  const photos = found.photos.filter(isOwn).filter(isNew);
  const kept = new Set([...photos, ...found.videos]);
  const inOrder = found.inOrder.filter((each) => kept.has(each));
  return { ...found, inOrder, photos, onOtherHosts: found.photos.filter(isNew) };
}
