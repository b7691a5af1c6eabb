import * as z from 'zod';
import { address } from './values.ts';

export const DEFAULT_LISTEN = '127.0.0.1:4781';

const LISTEN = `must be a host and a port, such as ${DEFAULT_LISTEN}`;

/** A port alone means 127.0.0.1, so that the bridge listens on a public interface only when asked to. */
export const listenAddress = z.union([z.string(), z.number()], LISTEN).transform((value, context) => {
  const [, name, ipv6, port] = /^(?:([\w.-]+):|\[([\da-f:.]+)\]:|:?)(\d+)$/i.exec(String(value).trim()) ?? [];
  if (Number(port) >= 1 && Number(port) <= 65_535) return { host: name ?? ipv6 ?? '127.0.0.1', port: Number(port) };
  context.addIssue(LISTEN);
  return z.NEVER;
});

/** The path becomes part of the listener's routes, where other characters have a meaning of their own. */
export const publicAddress = address.refine(
  (url) => /^[\w/.~-]*$/.test(new URL(url).pathname),
  'may have only letters, digits, dots, hyphens and underscores in its path',
);

export const selfHost = z.strictObject(
  {
    url: publicAddress.meta({
      description: 'The public address, which may have a path. Your reverse proxy serves it.',
    }),
    listen: listenAddress
      .prefault(DEFAULT_LISTEN)
      .meta({ description: `The host and port to which the proxy forwards. Default: ${DEFAULT_LISTEN}.` }),
  },
  { error: ({ code }) => (code === 'invalid_type' ? 'must have a `url`, and may have `listen`' : undefined) },
);
