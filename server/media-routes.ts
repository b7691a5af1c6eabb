import { serveStatic } from '@hono/node-server/serve-static';
import type { Hono } from 'hono';
import { EXTENSIONS } from '../lambdas/domain/compose/renderer.ts';
import { MEDIA_PREFIX } from '../lambdas/domain/settings/constants.ts';
import { createPublicApp } from '../lambdas/features/inbound/public-app.ts';
import type { MediaFolder } from './media-folder.ts';

/** The route `/media/KEY`, with HEAD and ranges. */
export function createMediaApp(media: MediaFolder): Hono {
  return createPublicApp().get(`/${MEDIA_PREFIX}:name`, async (context, next) => {
    const path = await media.find(MEDIA_PREFIX + context.req.param('name'));
    if (!path) return context.notFound();
    context.header('accept-ranges', 'bytes');
    // A cache in front of the bridge would go on serving a file after it has expired.
    context.header('cache-control', 'no-store');
    // Hono does not know the type of a MOV file.
    const [type] = Object.entries(EXTENSIONS).find(([, extension]) => path.endsWith(extension)) ?? [];
    return serveStatic({ path, onFound: () => context.header('content-type', type) })(context, next);
  });
}
