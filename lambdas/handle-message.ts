import { isLinkPageDue, isReportDue } from './account/periodic-tasks.ts';
import { handleWebhookEvent } from './discover/webhook-events.ts';
import { VersionConflictError } from './errors/version-conflict-error.ts';
import { authorNoticeDueAt } from './job/consent.ts';
import type { Job } from './job/job.ts';
import { isIn, stepDueAt } from './job/job.ts';
import { noticeDueAt } from './job/notice.ts';
import { notifyOfStop, notifyOfTokenProblem } from './moderate/alerts.ts';
import { handleRestore } from './moderate/handle-restore.ts';
import { listenBeforePublishing } from './moderate/listen-before-publishing.ts';
import { notifyOfJob } from './moderate/notify-of-job.ts';
import { readInboxIfDue } from './moderate/read-inbox.ts';
import { handleTestUpload } from './operate/doctor/test-upload.ts';
import { registerAccount } from './operate/move-jobs.ts';
import { hasCome, processJob } from './publish/process-job.ts';
import { storeComments } from './published/store-comments.ts';
import type { PublisherDeps } from './runtime/deps.ts';
import type { Account } from './settings/schema.ts';
import type { Message } from './store/queue.ts';
import { SECOND } from './time/clock.ts';
import { checkAccount } from './token/check-account.ts';

/** Most bridges and most messages need none of the code that talks to an author. */
async function talkToAuthor(
  deps: PublisherDeps,
  account: Account,
  job: Job,
  options: { tellsNews: boolean },
): Promise<Job> {
  const { updateAuthorThread } = await import('./moderate/update-author-thread.ts');
  return updateAuthorThread(deps, account, job, options);
}

async function handleJob(deps: PublisherDeps, account: Account, id: string): Promise<void> {
  const stored = await deps.ledger.jobs.get(id);
  if (!stored) return;
  await deps.telemetry.withContext({ job: id, attempt: stored.attempts + 1 }, async () => {
    let job = stored;
    // The inbox does not show that a question was deleted.
    if (job.consent && job.lacksConsent && isIn(job, 'waiting') && hasCome(deps, stepDueAt(job)))
      job = await talkToAuthor(deps, account, job, { tellsNews: false });
    job = await processJob(deps, account, job, listenBeforePublishing);
    if (job.leasedUntil === undefined && hasCome(deps, authorNoticeDueAt(job)))
      job = await talkToAuthor(deps, account, job, { tellsNews: true });
    if (job.leasedUntil === undefined && hasCome(deps, noticeDueAt(job))) await notifyOfJob(deps, account, job);
  });
}

async function handleThread(deps: PublisherDeps, account: Account, id: string, withAuthor = false): Promise<void> {
  const job = await deps.ledger.jobs.get(id);
  if (!job) return;
  await deps.telemetry.withContext({ job: id }, async () => {
    if (withAuthor) await talkToAuthor(deps, account, job, { tellsNews: false });
    else if (deps.settings.moderators) await notifyOfJob(deps, account, job);
  });
}

async function handleAccountCheck(deps: PublisherDeps, account: Account): Promise<void> {
  await registerAccount(deps, account);
  await notifyOfTokenProblem(deps, account, await checkAccount(deps, account));
}

async function handleLinkPage(deps: PublisherDeps, account: Account): Promise<void> {
  if (!account.linkInBio || !isLinkPageDue(account, await deps.ledger.account(account.id), deps.clock.now())) return;
  const { updateLinkPage } = await import('./link-page/update-link-page.ts');
  await updateLinkPage(deps, account, account.linkInBio.category);
}

async function handleReport(deps: PublisherDeps, account: Account): Promise<void> {
  const { settings, ledger, clock } = deps;
  if (!settings.moderators || !isReportDue(settings, await ledger.account(account.id), clock.now())) return;
  const { sendMonthlyReport } = await import('./report/send-report.ts');
  await sendMonthlyReport(deps, account, settings.moderators);
}

async function route(deps: PublisherDeps, message: Message): Promise<void> {
  await deps.clock.check();
  if (message.kind === 'comments') return storeComments(deps, message.mediaId, message.comments);
  if (message.kind === 'mentions') return (await import('./moderate/handle-mentions.ts')).handleMentions(deps);
  // A webhook says that some post is new, which may be a command. The poller would find it within a minute.
  if (message.kind === 'post') await readInboxIfDue(deps, 10 * SECOND);
  if (!('accountId' in message)) return handleWebhookEvent(deps, message);

  const account = deps.settings.accounts.find(({ id }) => id === message.accountId);
  if (!account) return;
  if (message.kind === 'linkPage') return handleLinkPage(deps, account);
  if (message.kind === 'report') return handleReport(deps, account);
  if (message.kind === 'restore') return handleRestore(deps, account);
  if (message.kind === 'trial') return handleTestUpload(deps, account, message.id);
  if (message.kind === 'job') await handleJob(deps, account, message.id);
  else if (message.kind === 'thread') await handleThread(deps, account, message.id, message.withAuthor);
  else await handleAccountCheck(deps, account);
  await notifyOfStop(deps, account);
}

/** Hands a queue message to the use case that it is for. */
export const handleMessage = (deps: PublisherDeps, message: Message): Promise<void> =>
  route(deps, message).catch((error: unknown) => {
    // Another worker changed the job first, and is now responsible for it.
    if (!(error instanceof VersionConflictError)) throw error;
  });
