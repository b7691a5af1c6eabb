import type { MediaFile } from '../../../domain/compose/renderer.ts';
import { messageOf } from '../../../domain/errors.ts';
import { hashOf } from '../../../domain/hash.ts';
import { tokenName } from '../../../domain/settings/constants.ts';
import type { Account, Settings } from '../../../domain/settings/schema.ts';
import { SECOND } from '../../../domain/time.ts';
import type { PublisherDeps } from '../../../services/deps.ts';
import { GraphError, isFetchFailure } from '../../../services/instagram/errors.ts';
import { drawTestPicture, uploadTestPicture } from '../../publish/test-picture.ts';
import type { TestUpload } from './test-upload-item.ts';
import { TEST_UPLOAD_ITEM } from './test-upload-item.ts';

/**
 * The publisher's part of `doctor`. It takes a test picture through every step of publishing except `media_publish`.
 */

/** Meta's fetch fails at random, so one failure proves little. */
const TRIES = 3;

/** The hash leaves out `brand`, because its file paths change when the function is bundled. */
export const hashSettings = ({ forum, accounts, alerts, mediaDelivery }: Settings): string =>
  hashOf(forum, accounts, alerts, mediaDelivery);

export async function runTestUpload(
  deps: PublisherDeps,
  account: Account,
): Promise<Pick<TestUpload, 'outcome' | 'reason'>> {
  const { secrets, clock, telemetry } = deps;
  // Read the secrets again, because a warm function may have cached a secret that has since been replaced.
  secrets.forget(tokenName(account.name));
  secrets.forget('META_APP_SECRET');
  for (let tries = 1, file: MediaFile | undefined; ; tries++) {
    try {
      file ??= await drawTestPicture(deps);
      const state = await uploadTestPicture(deps, account, file);
      return { outcome: state === 'FINISHED' ? 'finished' : 'unconfirmed' };
    } catch (error) {
      const isUnfetched = error instanceof GraphError && isFetchFailure(error.info);
      const reason = telemetry.redactor.clean(messageOf(error));
      if (!isUnfetched || tries === TRIES) return { outcome: isUnfetched ? 'unfetched' : 'failed', reason };
      await clock.sleep(SECOND);
    }
  }
}

export async function handleTestUpload(deps: PublisherDeps, account: Account, id: string): Promise<void> {
  const testUploads = deps.ledger.store(TEST_UPLOAD_ITEM);
  const known = await testUploads.get(account.id);
  if (known?.id === id) return;
  const result = await runTestUpload(deps, account);
  const settings = hashSettings(deps.settings);
  await testUploads.save({ version: known?.version ?? 0, accountId: account.id, id, settings, ...result });
}
