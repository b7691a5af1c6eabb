import { instagramOf, mediaHostOf, type Workshop } from '../../bridge/bridge.ts';
import type { MediaFile } from '../../compose/studio.ts';
import { GraphError, isFetchFailure } from '../../instagram/errors.ts';
import { SECOND } from '../../job/clock.ts';
import { type Content, fingerprint } from '../../job/content.ts';
import { messageOf } from '../../job/setback.ts';
import type { Trial } from '../../job/trial.ts';
import { tokenName } from '../../settings/names.ts';
import type { Account, Settings } from '../../settings/schema.ts';

/** The publisher's side of `doctor`: all that a post goes through, short of `media_publish`. */

const WORDS = { title: 'A trial', text: 'This picture is never published.', author: 'ig-bridge doctor', forum: '' };
const CARD: Content = {
  key: 'trial',
  caption: '',
  slides: [{ kind: 'card', fingerprint: 'trial', ...WORDS }],
  look: { fit: 'pad', code: 'P0' },
  isPrivate: false,
  notes: [],
};

/** Meta's fetch fails at random, so one failure proves little. */
const TRIES = 3;
const POLLS = 10;

/** Without `brand`, whose paths change on the way into a function. */
export const settingsPrint = ({ forum, accounts, alerts, mediaDelivery }: Settings): string =>
  fingerprint(forum, accounts, alerts, mediaDelivery);

async function drawCard({ studio }: Workshop): Promise<MediaFile> {
  const easel = await studio.open(CARD, async function* () {});
  return easel.render(0).finally(() => easel.close());
}

async function makeContainer(workshop: Workshop, account: Account, file: MediaFile): Promise<Trial['outcome']> {
  const instagram = instagramOf(workshop, account);
  const host = mediaHostOf(workshop, account);
  const { key, url } = await host.put(file);
  try {
    const id = await instagram.createContainer({ image_url: url });
    for (let poll = 0; poll < POLLS; poll++) {
      const container = await instagram.container(id);
      if (!container) break;
      if (container.state === 'FINISHED') return 'finished';
      if (container.state !== 'IN_PROGRESS') throw container.failure();
      await workshop.clock.sleep(2 * SECOND);
    }
    return 'unconfirmed';
  } finally {
    await host.remove(key);
  }
}

export async function runTrial(workshop: Workshop, account: Account): Promise<Pick<Trial, 'outcome' | 'reason'>> {
  const { secrets, clock, telemetry } = workshop;
  // A warm function must not vouch for a secret that has since been replaced.
  secrets.forget(tokenName(account.name));
  secrets.forget('META_APP_SECRET');
  for (let tries = 1, file: MediaFile | undefined; ; tries++) {
    try {
      file ??= await drawCard(workshop);
      return { outcome: await makeContainer(workshop, account, file) };
    } catch (error) {
      const isUnfetched = error instanceof GraphError && isFetchFailure(error.fault);
      const reason = telemetry.redactor.clean(messageOf(error));
      if (!isUnfetched || tries === TRIES) return { outcome: isUnfetched ? 'unfetched' : 'failed', reason };
      await clock.sleep(SECOND);
    }
  }
}

export async function answerTrial(workshop: Workshop, account: Account, id: string): Promise<void> {
  const { trials } = workshop.ledger;
  const known = await trials.get(account.id);
  if (known?.id === id) return;
  const result = await runTrial(workshop, account);
  const settings = settingsPrint(workshop.settings);
  await trials.save({ version: known?.version ?? 0, accountId: account.id, id, settings, ...result });
}
