import { resolveBrandFiles } from '../settings/brand-files.ts';
import type { Settings } from '../settings/schema.ts';
import { createDrawingHasher } from './drawing-hash.ts';
import type { Renderer } from './renderer.ts';

export interface RendererOptions extends Pick<Settings, 'brand' | 'publisherMemory'> {
  /** The folder that the paths in `brand.logo` and `brand.fonts` are relative to. */
  folder: string;
}

/** Throws a `SettingsError` if a brand file is missing. sharp is slow to load, so it loads on the first `open`. */
export function createSharpRenderer({ brand, publisherMemory, folder }: RendererOptions): Renderer {
  const files = resolveBrandFiles(brand, folder);
  let loaded: Promise<Pick<Renderer, 'open'>> | undefined;
  return {
    hashDrawing: createDrawingHasher(brand, files),
    async open(content, download) {
      loaded ??= import('./pictures/branded-renderer.ts').then(({ createBrandedRenderer }) =>
        createBrandedRenderer(brand, files, publisherMemory),
      );
      return (await loaded).open(content, download);
    },
  };
}
