import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The paths in dist/ that the build writes and the construct reads. */

// Asking for the package by its own name finds the same root from the sources and from their compiled copies.
export const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve('discourse-instagram-bridge/package.json'));

/** Each function has its entry point at `lambdas/NAME.ts`. */
export const FUNCTIONS = {
  poller: { rendersImages: false },
  publisher: { rendersImages: true },
  webhook: { rendersImages: false },
  relay: { rendersImages: false },
} as const;

export type FunctionName = keyof typeof FUNCTIONS;

export const ARCHITECTURES = ['arm64', 'x64'] as const;
export type ArchitectureName = (typeof ARCHITECTURES)[number];

export const DIST = {
  bundle: (name: string) => join(PACKAGE_ROOT, 'dist', 'functions', name),
  sharp: (architecture: ArchitectureName) => join(PACKAGE_ROOT, 'dist', 'sharp', architecture),
  fonts: join(PACKAGE_ROOT, 'dist', 'fonts'),
  browser: join(PACKAGE_ROOT, 'dist', 'browser'),
  library: join(PACKAGE_ROOT, 'dist', 'lib'),
};
