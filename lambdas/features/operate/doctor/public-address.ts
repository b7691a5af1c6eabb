import { randomBytes } from 'node:crypto';
import { messageOf } from '../../../domain/errors.ts';
import { SECOND } from '../../../domain/time.ts';
import type { PublisherDeps } from '../../../services/deps.ts';
import { header, readBytes } from '../../../services/http/http.ts';
import { type CheckResult, failed, ok, warning } from './finding.ts';

/** A proxy's bot filter may treat Meta's crawler differently from the bridge, so the check uses the crawler's name. */
const CRAWLER = 'facebookexternalhit/1.1';
const TYPE = 'image/jpeg';
const FILE_BYTES = 4096;
const MAX_RESPONSE_BYTES = 2 ** 20;

async function fetchAsCrawler({ http }: PublisherDeps, url: string, headers: Record<string, string> = {}) {
  const response = await http({
    method: 'GET',
    url,
    headers: { 'user-agent': CRAWLER, ...headers },
    timeout: 15 * SECOND,
  });
  return { ...response, bytes: await readBytes(response, MAX_RESPONSE_BYTES, 'The response') };
}

function explainStatus(status: number): string {
  if (status >= 300 && status < 400)
    return 'That is a redirect. Set `selfHost.url` to the final address, and put no login in front of it.';
  if (status === 401 || status === 403)
    return 'Let Meta’s crawler through any login or bot filter, and forward to `selfHost.listen`, not to the console’s port.';
  if (status >= 502 && status <= 504)
    return 'The proxy cannot reach the bridge. Make it forward to `selfHost.listen`, and restart `run` if that setting is new.';
  return 'Make the proxy forward this address, with everything under it, to `selfHost.listen`.';
}

async function checkFile(deps: PublisherDeps, url: string, bytes: Buffer): Promise<CheckResult> {
  const whole = await fetchAsCrawler(deps, url);
  if (whole.status !== 200) return failed(`A test file got HTTP ${whole.status}. ${explainStatus(whole.status)}`);
  if (!whole.bytes.equals(bytes) || header(whole, 'content-type') !== TYPE)
    return failed(`The response is not the test file. ${explainStatus(whole.status)}`);
  const part = await fetchAsCrawler(deps, url, { range: 'bytes=1-2' });
  return part.status === 206 && part.bytes.equals(bytes.subarray(1, 3))
    ? ok('A test file came back through this address, whole and in part.')
    : warning('A test file came back, but not a part of it. For videos, let the proxy pass on the Range header.');
}

/** Fetches a file from this machine through the public address of `selfHost`. */
export async function checkPublicAddress(deps: PublisherDeps): Promise<CheckResult> {
  const bytes = randomBytes(FILE_BYTES);
  const { key, url } = await deps.bucket.put({ type: TYPE, size: bytes.length, open: () => bytes });
  try {
    return await checkFile(deps, url, bytes);
  } catch (error) {
    const fix = 'Check the address’s DNS record, its certificate, and that the proxy is running.';
    return failed(`A test file could not be fetched: ${messageOf(error)}. ${fix}`);
  } finally {
    await deps.bucket.remove(key);
  }
}
