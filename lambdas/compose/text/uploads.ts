import { type AnyNode, type Element, isTag } from 'domhandler';
import { findOne, textContent } from 'domutils';
import type { Slide } from '../../job/content.ts';
import type { Settings } from '../../settings/schema.ts';
import { describedBy } from './alt.ts';
import { isWithheld, matcher } from './cooked.ts';
import { isIconOrStrip } from './sizes.ts';

export interface Uploads {
  photos: Extract<Slide, { kind: 'photo' }>[];
  videos: Extract<Slide, { kind: 'video' }>[];
  /** Uploads that the post names and the forum cannot find. */
  unresolved: number;
  /** Pictures in whose place the forum shows a placeholder. */
  broken: number;
  iconsAndStrips: number;
}

const STORED = /\/(?:original|optimized)\/\d+X\/(?:\w+\/)*([\da-f]{40})(?:_\d+_\d+x\d+)?\.\w+$/;
const OTHERWISE_STORED = /\/uploads\/(?:short-url\/\w+|\w+\/\d+\/[\da-f]{16})\.\w+$/;
const THUMBNAIL = /\/optimized\/(\d+X\/(?:\w+\/)*[\da-f]{40})_\d+_\d+x\d+(\.\w+)$/;
const MAX_ADDRESS = 2000;

const isNoPicture = matcher('img.emoji, img.avatar, img.site-icon, img.onebox, a.onebox, .onebox-avatar, audio');
const isLightbox = matcher('a.lightbox');
const isMeta = matcher('.informations');
const isVideo = matcher('video, video > source, [data-video-src]');
const isPlaceholder = matcher('.broken-image, .large-image-placeholder');

/** An upload is known by its markup or its path. Its host is for the download to judge, which refuses by name. */
function locate(address: string | undefined, forumUrl: string, isMarked: boolean) {
  const url = address && address.length <= MAX_ADDRESS ? URL.parse(address, `${forumUrl}/`) : null;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  const sha1 = STORED.exec(url.pathname)?.[1];
  if (!sha1 && !isMarked && !OTHERWISE_STORED.test(url.pathname)) return undefined;
  // A picture inside a link gets a thumbnail, but no lightbox to name its original.
  url.pathname = url.pathname.replace(THUMBNAIL, '/original/$1$2');
  return { source: url.href, fingerprint: sha1 ?? url.pathname };
}

function isUnresolved({ attribs }: Element): boolean {
  const address = attribs['data-video-src'] ?? attribs.src ?? '';
  return 'data-orig-src' in attribs && /^$|\/images\/transparent\.png$|\/404$/.test(address);
}

/** The author's own photos and videos, in their order, each once. */
export function findUploads(nodes: AnyNode[], { url: forumUrl, mediaHosts }: Settings['forum']): Uploads {
  const found: Uploads = { photos: [], videos: [], unresolved: 0, broken: 0, iconsAndStrips: 0 };
  const markedHosts: string[] = [];
  const seen = new Set<string>();
  const isNew = ({ fingerprint }: { fingerprint: string }) => !seen.has(fingerprint) && Boolean(seen.add(fingerprint));

  function takePhoto(image: Element, lightbox: Element | undefined): void {
    const isMarked = 'data-base62-sha1' in image.attribs || 'data-download-href' in (lightbox?.attribs ?? {});
    const upload = locate(lightbox?.attribs.href ?? image.attribs.src, forumUrl, isMarked);
    if (!upload) return;
    const meta = lightbox && findOne(isMeta, lightbox.children);
    if (isIconOrStrip(image.attribs, meta ? textContent(meta) : '')) found.iconsAndStrips++;
    else if (isNew(upload)) {
      found.photos.push({ kind: 'photo', ...upload, alt: describedBy(image.attribs.alt ?? '') });
      if (isMarked) markedHosts.push(new URL(upload.source).host);
    }
  }

  function takeVideo({ attribs }: Element): void {
    const isMarked = 'data-orig-src' in attribs || 'data-video-base62-sha1' in attribs;
    const upload = locate(attribs['data-video-src'] ?? attribs.src, forumUrl, isMarked);
    if (upload && isNew(upload)) found.videos.push({ kind: 'video', ...upload });
  }

  function visit(node: AnyNode): void {
    if (!isTag(node) || isWithheld(node) || isNoPicture(node)) return;
    const lightbox = isLightbox(node) ? node : undefined;
    const image = lightbox ? findOne(({ name }) => name === 'img', node.children) : node.name === 'img' && node;
    if (isUnresolved(image || node)) found.unresolved++;
    else if (isPlaceholder(node)) found.broken++;
    else if (image) takePhoto(image, lightbox);
    else if (!lightbox) {
      if (isVideo(node)) takeVideo(node);
      node.children.forEach(visit);
    }
  }

  nodes.forEach(visit);
  if (markedHosts.length === 0) return found;
  // These show where the forum keeps its uploads. A picture that only has an upload's path, elsewhere, is another forum's.
  const hosts = [new URL(forumUrl).host, ...mediaHosts, ...markedHosts];
  return { ...found, photos: found.photos.filter(({ source }) => hosts.includes(new URL(source).host)) };
}
