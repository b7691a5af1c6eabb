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
  /** Pictures and videos that the post shows from another site. */
  linked: number;
  /** Pictures and videos that the author has hidden, as in a spoiler. */
  hidden: number;
  /** Pictures and videos that the post only offers as files to download. */
  attached: number;
}

const SHA1_UPLOAD_PATH = /\/(?:original|optimized)\/\d+X\/(?:\w+\/)*([\da-f]{40})(?:_\d+_\d+x\d+)?\.\w+$/;
const OTHER_UPLOAD_PATH = /\/uploads\/(?:short-url\/\w+|\w+\/\d+\/[\da-f]{16})\.\w+$/;
const THUMBNAIL = /\/optimized\/(\d+X\/(?:\w+\/)*[\da-f]{40})_\d+_\d+x\d+(\.\w+)$/;
const MEDIA_FILE = /\.(?:jpe?g|png|webp|avif|hei[cf]|tiff?|bmp|mp4|m4v|mov|webm|mkv|avi|ogv|3gp)(?:$|\?)/i;
const GIF_FILE = /\.gif(?:$|\?)/i;
const MAX_ADDRESS = 2000;
const MAX_NAME = 80;

const isIgnoredMedia = compileSelectors(
  'img.emoji, img.avatar, img.site-icon, img.onebox, .onebox-avatar, audio, details.elided',
);
const isHiding = compileSelectors('details, .spoiler, .spoiled');
const isElided = compileSelectors('details.elided');
const isPastedAddress = compileSelectors('a.onebox');
const isAttachment = compileSelectors('a.attachment');
const isAnimated = compileSelectors('img.animated');
const isLightbox = compileSelectors('a.lightbox');
const isMeta = compileSelectors('.informations');
const isVideo = compileSelectors('video, video > source, [data-video-src]');
const isPlaceholder = compileSelectors('.broken-image, .large-image-placeholder, .blocked-hotlinked-placeholder');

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

/** Discourse ends a mail with a block of its attachments. The label is translated, so only the place identifies it. */
function findMailAttachments(nodes: AnyNode[]): Element | undefined {
  const last = nodes.filter(isTag).findLast((node) => !isElided(node));
  return last?.name === 'details' ? last : undefined;
}

/** Finds the post's uploaded photos and videos, in order and without duplicates. The logo is usually on the CDN. */
export function findUploads(
  nodes: AnyNode[],
  { url: forumUrl, mediaHosts }: Settings['forum'],
  logoUrl?: string,
  { eventPicture, isFromEmail }: { eventPicture?: PostEvent['picture']; isFromEmail?: boolean | undefined } = {},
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
    linked: 0,
    hidden: 0,
    attached: 0,
  };
  const mailAttachments = isFromEmail ? findMailAttachments(nodes) : undefined;
  const uploadHosts: string[] = [];
  const seen = new Set<string>();
  const isNew = ({ fingerprint }: { fingerprint: string }) => !seen.has(fingerprint) && Boolean(seen.add(fingerprint));

  /** `link` is a lightbox or a pasted address. It names the original, where the image may be a copy that the forum made. */
  function addPhoto(image: Element, link: Element | undefined, isHidden: boolean): void {
    const address = link?.attribs.href ?? image.attribs.src;
    const isPasted = link !== undefined && isPastedAddress(link);
    const hasUploadMarkup =
      !isPasted && ('data-base62-sha1' in image.attribs || 'data-download-href' in (link?.attribs ?? {}));
    const upload = resolveUpload(address, forumUrl, hasUploadMarkup);
    const meta = link && findOne(isMeta, link.children);
    if (isAnimated(image) || (!upload && GIF_FILE.test(address ?? ''))) found.animations++;
    else if (isIconOrStrip(image.attribs, meta ? textContent(meta) : '')) found.iconsAndStrips++;
    else if (isHidden) found.hidden++;
    else if (!upload) found.linked++;
    else {
      const { alt = '' } = image.attribs;
      const name = readFileName(link?.attribs.title || alt, upload.source);
      const photo: Photo = { kind: 'photo', ...upload, name, alt: extractAltText(alt) };
      found.photos.push(photo);
      found.inOrder.push(photo);
      if (hasUploadMarkup) uploadHosts.push(new URL(upload.source).host);
    }
  }

  function addVideo({ attribs }: Element, isHidden: boolean): void {
    const hasUploadMarkup = 'data-orig-src' in attribs || 'data-video-base62-sha1' in attribs;
    const address = attribs['data-video-src'] ?? attribs.src;
    if (!address) return;
    const upload = resolveUpload(address, forumUrl, hasUploadMarkup);
    if (isHidden) found.hidden++;
    else if (!upload) found.linked++;
    else if (isNew(upload)) {
      const video: Video = { kind: 'video', ...upload };
      found.videos.push(video);
      found.inOrder.push(video);
    }
  }

  function visit(node: AnyNode, isInHidden: boolean): void {
    if (!isTag(node) || isIgnoredMedia(node) || (isExcluded(node) && !isHiding(node))) return;
    const isHidden = isInHidden || (isHiding(node) && node !== mailAttachments);
    const link = isLightbox(node) || isPastedAddress(node) ? node : undefined;
    const image = link ? findOne(({ name }) => name === 'img', node.children) : node.name === 'img' && node;
    if (isUnresolved(image || node)) found.unresolved++;
    else if (isPlaceholder(node)) found.broken++;
    else if (image) addPhoto(image, link, isHidden);
    else if (isAttachment(node) && MEDIA_FILE.test(node.attribs.href ?? '')) found.attached++;
    else {
      if (isVideo(node)) addVideo(node, isHidden);
      for (const child of node.children) visit(child, isHidden);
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
  for (const node of nodes) visit(node, false);
  // Photos with upload markup show which hosts this forum uses. A photo on any other host may belong to another forum.
  const hosts = [...[forumUrl, logoUrl ?? forumUrl].map((url) => new URL(url).host), ...mediaHosts, ...uploadHosts];
  const isOwn = ({ source }: Photo) => uploadHosts.length === 0 || hosts.includes(new URL(source).host);
  const photos = found.photos.filter(isOwn).filter(isNew);
  const kept = new Set([...photos, ...found.videos]);
  const inOrder = found.inOrder.filter((each) => kept.has(each));
  return { ...found, inOrder, photos, onOtherHosts: found.photos.filter(isNew) };
}
