import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { BridgeError, toBridgeError, toServiceError } from '../../errors.ts';
import { textReason } from '../../language/reason.ts';
import type { Download } from '../renderer.ts';
import { decodePicture, inspectPicture } from './decode-picture.ts';
import { scaleToFit } from './frame-size.ts';
import type { PictureLimits } from './picture-limits.ts';
import { type Raster, type Size, toRaster, toSharp } from './raster.ts';

const MAX_LOGO_SIZE = { width: 1000, height: 400 };

async function decodeLogo(bytes: Buffer, label: string, limits: PictureLimits): Promise<Raster> {
  const picture = await inspectPicture(bytes, textReason(label), limits);
  const logo = await decodePicture(picture, scaleToFit(picture, MAX_LOGO_SIZE));
  // Trim transparent margins, so that the logo lines up with the text.
  return logo.channels < 4 ? logo : toRaster(toSharp(logo).trim({ background: '#00000000' })).catch(() => logo);
}

export const resizeLogo = (logo: Raster, box: Size): Promise<Raster> =>
  toRaster(toSharp(logo).resize({ ...scaleToFit(logo, box), fit: 'fill' }));

/** Loads the brand's logo and the forum's logo, and keeps them for later posts. */
export class LogoCache {
  #brandLogo: Promise<Raster> | undefined;
  #forumLogo: { url: string; logo: Promise<Raster | undefined> } | undefined;

  constructor(
    private readonly file: string | undefined,
    private readonly limits: PictureLimits,
  ) {}

  /** Loads `brand.logo`. Every picture needs this file, so a bad file stops the account and fails no post. */
  loadBrandLogo(): Promise<Raster> | undefined {
    if (this.file)
      this.#brandLogo ??= readFile(this.file)
        .then((bytes) => decodeLogo(bytes, 'The file in brand.logo', this.limits))
        .catch((cause: unknown) => {
          this.#brandLogo = undefined;
          throw new BridgeError('account', toServiceError(cause).message, { cause });
        });
    return this.#brandLogo;
  }

  /** A problem with the forum's logo never fails a post. After a transient error, the next card downloads it again. */
  loadForumLogo(url: string | undefined, download: Download): Promise<Raster | undefined> | undefined {
    if (!url) return undefined;
    if (this.#forumLogo?.url === url) return this.#forumLogo.logo;
    const read = async () => decodeLogo(await buffer(download(url, this.limits.fileBytes)), 'The logo', this.limits);
    const logo = read().catch((error: unknown) => {
      if (toBridgeError(error).kind !== 'permanent') this.#forumLogo = undefined;
      return undefined;
    });
    this.#forumLogo = { url, logo };
    return logo;
  }
}
