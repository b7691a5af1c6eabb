import type { Workshop } from './bridge/bridge.ts';
import { followHint } from './discover/hints.ts';
import { answerTrial } from './operate/doctor/trial.ts';
import { work } from './publish/work.ts';
import { Overtaken } from './store/ledger.ts';
import type { Message } from './store/queue.ts';
import { checkAccount } from './watch/account-check.ts';
import { alertOfStop } from './watch/alerts.ts';
import { keepComments } from './watch/audience.ts';

async function route(workshop: Workshop, message: Message): Promise<void> {
  if (message.kind === 'comments') return keepComments(workshop, message.mediaId, message.comments);
  if (!('accountId' in message)) return followHint(workshop, message);

  const account = workshop.settings.accounts.find(({ id }) => id === message.accountId);
  if (!account) return;
  if (message.kind === 'trial') return answerTrial(workshop, account, message.id);
  await (message.kind === 'job' ? work(workshop, account, message.id) : checkAccount(workshop, account));
  await alertOfStop(workshop, account);
}

/** Hands a queue message to the use case that it is for. */
export const receive = (workshop: Workshop, message: Message): Promise<void> =>
  route(workshop, message).catch((error: unknown) => {
    // Whoever overtook us has the job now.
    if (!(error instanceof Overtaken)) throw error;
  });
