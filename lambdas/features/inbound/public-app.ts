import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';

/** A Hono app with the behaviour that the webhooks and the relay share. */
export function createPublicApp(): Hono {
  const app = new Hono();
  app.use((context, next) => {
    context.header('x-content-type-options', 'nosniff');
    return next();
  });
  app.notFound((context) => context.text('There is no such route.', 404));
  // The invocation must fail, so that Lambda logs the stack and counts the crash.
  app.onError((error) => {
    throw error;
  });
  return app;
}

export const limitBody = (maxSize: number): MiddlewareHandler =>
  bodyLimit({ maxSize, onError: (context) => context.text('The request is too large.', 413) });

/** The exact bytes that were sent, which is what a signature covers. */
export const readRawBody = async (context: Context): Promise<Buffer> => Buffer.from(await context.req.arrayBuffer());
