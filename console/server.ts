import { readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { html } from 'hono/html';
import { secureHeaders } from 'hono/secure-headers';
import { getMimeType } from 'hono/utils/mime';
import { DIST } from '../infra/dist.ts';
import { messageOf } from '../lambdas/domain/errors.ts';
import { type Listening, listen } from '../server/listen.ts';
import { createRequestListener } from '../server/request-listener.ts';
import type { ConsoleDeps } from './deps.ts';
import { consoleRoutes } from './job-routes.ts';
import { layout } from './layout.ts';

export interface ServerOptions {
  deps: ConsoleDeps;
  /** The webhook routes. Their requests are signed, so they may come through a reverse proxy. */
  hooks?: Hono;
  /** The pages of a demo or a rehearsal. */
  sandbox?: Hono | undefined;
}

const DEFAULT_PORT = 4780;
const ASSETS = ['console.js', 'console.css', 'tour.js', 'tour.css'];

function createConsoleApp({ deps, sandbox }: ServerOptions): Hono {
  const app = new Hono();
  const self = ["'self'"];
  app.use(
    secureHeaders({
      // Under `no-referrer` a browser would hide the origin of our own forms.
      referrerPolicy: 'same-origin',
      contentSecurityPolicy: { defaultSrc: self, formAction: self, frameAncestors: ["'none'"], baseUri: ["'none'"] },
    }),
  );
  // Another site can reach 127.0.0.1 through the operator's browser, with a form (CSRF) or by DNS rebinding.
  app.use(async (context, next) => {
    const { hostname, origin } = new URL(context.req.url);
    const isProxied = context.req.header('x-forwarded-for') ?? context.req.header('forwarded');
    const isSameOrigin = !isProxied && (context.req.method === 'GET' || context.req.header('origin') === origin);
    if (!['127.0.0.1', 'localhost'].includes(hostname) || !isSameOrigin)
      return context.text('The console accepts requests only from its own pages on this machine.', 403);
    return next();
  });
  app.use('/jobs/*', async (context, next) => {
    await deps.clock.check().catch((error: unknown) => {
      if (context.req.method !== 'GET' && !context.req.path.endsWith('/pause')) throw error;
    });
    return next();
  });
  for (const name of ASSETS) {
    const body = readFileSync(join(DIST.browser, name), 'utf8');
    app.get(`/${name}`, (context) => context.body(body, 200, { 'content-type': getMimeType(name) ?? '' }));
  }
  const hasSandbox = sandbox !== undefined;
  app.route('/jobs', consoleRoutes(deps, hasSandbox));
  if (sandbox) app.route('/', sandbox);
  app.get('/', (context) => context.redirect('/jobs'));
  const errorPage = (title: string, reason: string) => {
    const body = html`<div class="console"><p class="card attention">${reason}</p><p class="more"><a href="/jobs">Back to the console</a></p></div>`;
    return layout({ title, body }, hasSandbox);
  };
  app.notFound((context) => context.html(errorPage('Not found', 'The console has no page at this address.'), 404));
  app.onError((error, context) =>
    context.html(errorPage('Not done', deps.telemetry.redactor.clean(messageOf(error))), 409),
  );
  return app;
}

/** Without a `port`, this uses the default port, or any free port if the default is busy. */
export async function serveWeb(options: ServerOptions, port: number | undefined): Promise<Listening> {
  const page = getRequestListener(createConsoleApp(options).fetch, { overrideGlobalObjects: false });
  const hook = options.hooks && createRequestListener(options.hooks, options.deps.telemetry);
  const listener: RequestListener = (request, response) =>
    (hook && request.url?.startsWith('/hooks/') ? hook : page)(request, response);
  return listen(createServer(listener), port ?? DEFAULT_PORT).catch((error: unknown) => {
    if (port === undefined) return listen(createServer(listener));
    throw new Error(`Port ${port} cannot be used. Choose another with --port.`, { cause: error });
  });
}
