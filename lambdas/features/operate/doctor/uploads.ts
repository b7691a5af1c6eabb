import { findUploads } from '../../../domain/compose/text/find-uploads.ts';
import { parseCooked } from '../../../domain/compose/text/parse-cooked-html.ts';
import { isInternalError, messageOf } from '../../../domain/errors.ts';
import { allowsPrivate } from '../../../domain/rules/match.ts';
import { SECOND } from '../../../domain/time.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import { allowedHosts, download } from '../../../services/discourse/uploads.ts';
import { header } from '../../../services/http/http.ts';
import { type CheckResult, failed, ok, warning } from './finding.ts';

export interface Sample {
  source: string;
  withKey: boolean;
}

const MAX_HOSTS = 5;
const SAMPLES_PER_HOST = 3;

/** The forum answers these addresses with a redirect to where the file is stored. */
const REDIRECTING_PATH = /\/(?:secure-uploads|secure-media-uploads|uploads\/short-url)\//;
const MAX_REDIRECT_CHECKS = 3;
const REDIRECT_TIMEOUT = 10 * SECOND;

/** Asks the forum where it redirects to, and does not follow. If that fails, the download reports the cause. */
async function findStorageHost(forum: Forum, { source, withKey }: Sample): Promise<string | undefined> {
  const headers = withKey ? await forum.credentials() : {};
  try {
    const response = await forum.deps.http({ method: 'GET', url: source, headers, timeout: REDIRECT_TIMEOUT });
    response.discard();
    return URL.parse(header(response, 'location') ?? '', source)?.host;
  } catch (error) {
    if (isInternalError(error)) throw error;
    return undefined;
  }
}

async function findRecentUploads(forum: Forum): Promise<Sample[]> {
  const { settings } = forum.deps;
  const rules = settings.accounts.flatMap((account) => account.rules);
  const rows = await forum.feed();
  const categories = await forum.categoriesIncluding(rows.map(({ categoryId }) => categoryId));
  return rows.flatMap(({ post, categoryId }) => {
    const withKey = rules.some((rule) => allowsPrivate(rule, categoryId, categories));
    if (!post || post.ineligibleReason || (categories.isRestricted(categoryId) && !withKey)) return [];
    const { photos, videos, onOtherHosts } = findUploads(parseCooked(post.cooked).nodes, settings.forum);
    return [...photos, ...videos, ...onOtherHosts].map(({ source }) => ({ source, withKey }));
  });
}

/** Picks some uploads from the newest posts that could be published, by the host that stores them, busiest first. */
export async function sampleUploads(forum: Forum): Promise<[host: string, samples: Sample[]][]> {
  const byHost = new Map<string, Sample[]>();
  let redirectChecks = 0;
  for (const sample of await findRecentUploads(forum)) {
    const url = new URL(sample.source);
    const redirects = url.origin === new URL(forum.url).origin && REDIRECTING_PATH.test(url.pathname);
    if (redirects && ++redirectChecks > MAX_REDIRECT_CHECKS) continue;
    const host = (redirects && (await findStorageHost(forum, sample))) || url.host;
    byHost.set(host, [...(byHost.get(host) ?? []), sample]);
  }
  const busiest = [...byHost].sort(([, a], [, b]) => b.length - a.length).slice(0, MAX_HOSTS);
  return busiest.map(([host, samples]) => [host, samples.slice(0, SAMPLES_PER_HOST)]);
}

export async function checkUploadHost(
  forum: Forum,
  host: string,
  samples: Sample[],
  isOnly: boolean,
): Promise<CheckResult> {
  if (!(await allowedHosts(forum)).includes(host)) {
    // If there are other hosts, this host may only serve a picture that a member linked from another forum.
    return (isOnly ? failed : warning)(
      `Recent posts have uploads on this host, which is not allowed. If the host belongs to your forum, add ${host} to forum.mediaHosts.`,
    );
  }
  let cause = '';
  for (const { source, withKey } of samples) {
    try {
      for await (const _ of download(forum, source, withKey, Number.POSITIVE_INFINITY)) break;
      return ok('An upload of a recent post can be fetched.');
    } catch (error) {
      cause = messageOf(error);
    }
  }
  return failed(cause);
}
