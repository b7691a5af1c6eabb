import { randomUUID } from 'node:crypto';
import type { Account, Settings } from '../../../domain/settings/schema.ts';
import { SECOND } from '../../../domain/time.ts';
import type { Deps, PublisherDeps } from '../../../services/deps.ts';
import { type CheckResult, failed, ok, warning } from './finding.ts';
import { hashSettings, runTestUpload } from './test-upload.ts';
import type { TestUpload } from './test-upload-item.ts';
import { TEST_UPLOAD_ITEM } from './test-upload-item.ts';

const WAIT_SECONDS = 120;

function toCheckResult(
  { outcome, reason }: Pick<TestUpload, 'outcome' | 'reason'>,
  { mediaDelivery, selfHost }: Settings,
): CheckResult {
  if (outcome === 'finished')
    return ok('Instagram fetched a picture from the bridge and accepted it. The picture was not published.');
  if (outcome === 'unconfirmed') return warning('Instagram made a container, and has not said that it is ready.');
  if (outcome === 'failed') return failed(`${reason}`);
  if (selfHost) {
    return failed(
      `${reason} Check that ${selfHost.url} can be reached from the internet, with a valid certificate, and that no firewall, bot filter or robots.txt shuts out Meta’s crawler.`,
    );
  }
  return failed(
    mediaDelivery === 'presigned'
      ? `${reason} Meta’s crawler sometimes refuses S3’s addresses. Set \`mediaDelivery: cloudfront\` and deploy again.`
      : `${reason} A new CloudFront distribution needs some minutes; try again then.`,
  );
}

/** Runs the test upload in this process, for a local bridge. */
export const checkContainerHere = async (deps: PublisherDeps, account: Account): Promise<CheckResult> =>
  toCheckResult(await runTestUpload(deps, account), deps.settings);

/** Asks the deployed publisher to run the test upload, so that its own role signs the URL, as for a real post. */
export async function checkDeployedContainer(deps: Deps, account: Account): Promise<CheckResult> {
  const { queue, ledger, clock, settings } = deps;
  const id = randomUUID();
  // The message has its own group, so it does not wait behind any post.
  await queue.send({ kind: 'trial', accountId: account.id, id }, `${account.id}.trial`, id);
  for (let waited = 0; waited < WAIT_SECONDS; waited++) {
    await clock.sleep(SECOND);
    const testUpload = await ledger.store(TEST_UPLOAD_ITEM).get(account.id);
    if (testUpload?.id !== id) continue;
    const checkResult = toCheckResult(testUpload, settings);
    if (testUpload.settings === hashSettings(settings)) return checkResult;
    const message = `The deployed settings are not those in this file; run \`npx cdk deploy\`. Result with the deployed settings: ${testUpload.reason ?? checkResult.message}`;
    return checkResult.result === 'failed' ? failed(message) : warning(message);
  }
  return failed(
    `The publisher has not responded in ${WAIT_SECONDS} seconds. If the account is new in the settings, run \`npx cdk deploy\`; otherwise read the publisher’s logs.`,
  );
}
