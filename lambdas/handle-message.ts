import { isLinkPageDue, isReportDue } from './domain/account/periodic-tasks.ts';
import { ignoreConflict } from './domain/errors.ts';
import { authorNoticeDueAt } from './domain/job/consent.ts';
import { earlierPostCheckAt } from './domain/job/earlier-post.ts';
import { commentsExpireAt, withoutExpiredComments } from './domain/job/follower-comments.ts';
import type { Job } from './domain/job/job.ts';
import { isIn, stepDueAt } from './domain/job/job.ts';
import { noticeDueAt } from './domain/job/notice.ts';
import type { Account } from './domain/settings/schema.ts';
import { SECOND } from './domain/time.ts';
import { checkEarlierPost } from './features/after-publish/check-earlier-post.ts';
import { checkOldPosts } from './features/after-publish/check-old-posts.ts';
import { correctDeadLinks } from './features/after-publish/correct-dead-links.ts';
import { storeComments } from './features/after-publish/read-comments.ts';
import { notifyOfLinkRefusal, notifyOfStop, notifyOfTokenProblem } from './features/conversations/alerts.ts';
import { handleRestore } from './features/conversations/handle-restore.ts';
import { listenBeforePublishing } from './features/conversations/listen-before-publishing.ts';
import { notifyOfJob } from './features/conversations/notify-of-job.ts';
import { readInboxIfDue } from './features/conversations/read-inbox.ts';
import { handleWebhookEvent } from './features/discover/webhook-events.ts';
import { handleTestUpload } from './features/operate/doctor/test-upload.ts';
import { registerAccount } from './features/operate/move-jobs.ts';
import { checkApproval } from './features/publish/check-approval.ts';
import { hasCome, processJob, processPublishedJob } from './features/publish/process-job.ts';
import { dispatchPublishing } from './features/queue/dispatch.ts';
import { checkAccount } from './features/token/check-account.ts';
import type { PublisherDeps } from './services/deps.ts';
import type { Message } from './services/queue.ts';

/** Most bridges and most messages need none of the code that talks to an author. */
async function talkToAuthor(
  deps: PublisherDeps,
  account: Account,
  job: Job,
  options: { tellsNews: boolean },
): Promise<Job> {
  const { updateAuthorThread } = await import('./features/conversations/authors/update-author-thread.ts');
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
    if (job.leasedUntil === undefined && hasCome(deps, earlierPostCheckAt(job)))
      job = await checkEarlierPost(deps, account, job);
    job = await processJob(deps, account, job, listenBeforePublishing);
    if (job.leasedUntil === undefined && hasCome(deps, commentsExpireAt(job)))
      job = await deps.ledger.jobs.save(withoutExpiredComments(job, deps.clock.now() + SECOND));
    if (job.leasedUntil === undefined && hasCome(deps, job.deadLinks?.dueAt)) job = await correctDeadLinks(deps, job);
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

async function handleCommentScan(deps: PublisherDeps, account: Account): Promise<void> {
  const { scanComments } = await import('./features/after-publish/scan-comments.ts');
  await scanComments(deps, account);
  await notifyOfLinkRefusal(deps, account);
}

async function handleLinkPage(deps: PublisherDeps, account: Account): Promise<void> {
  if (!account.linkInBio || !isLinkPageDue(account, await deps.ledger.account(account.id), deps.clock.now())) return;
  const { updateLinkPage } = await import('./features/link-page/update-link-page.ts');
  await updateLinkPage(deps, account, account.linkInBio.category);
}

async function handleReport(deps: PublisherDeps, account: Account): Promise<void> {
  const { settings, ledger, clock } = deps;
  if (!isReportDue(settings, await ledger.account(account.id), clock.now())) return;
  const { runReportTasks } = await import('./features/report/report-tasks.ts');
  await runReportTasks(deps, account);
}

async function route(deps: PublisherDeps, message: Message): Promise<void> {
  await deps.clock.check();
  if (message.kind === 'comments') return storeComments(deps, message.mediaId, message.comments);
  if (message.kind === 'mentions')
    return (await import('./features/conversations/mentions/handle-mentions.ts')).handleMentions(deps);
  // A webhook says that some post is new, which may be a command. The poller would find it within a minute.
  if (message.kind === 'post') await readInboxIfDue(deps, 10 * SECOND);
  if (!('accountId' in message)) return handleWebhookEvent(deps, message);

  const account = deps.settings.accounts.find(({ id }) => id === message.accountId);
  if (!account) return;
  if (message.kind === 'commentScan') return handleCommentScan(deps, account);
  if (message.kind === 'linkPage') return handleLinkPage(deps, account);
  if (message.kind === 'oldPosts')
    return checkOldPosts(deps, account, (job) => processPublishedJob(deps, account, job, { checksNow: true }));
  if (message.kind === 'report') return handleReport(deps, account);
  if (message.kind === 'restore') {
    await handleRestore(deps, account);
    return dispatchPublishing(deps, account, await deps.ledger.account(account.id));
  }
  if (message.kind === 'approval') return checkApproval(deps, account, message.id);
  if (message.kind === 'trial') return handleTestUpload(deps, account, message.id);
  if (message.kind === 'job') await handleJob(deps, account, message.id);
  else if (message.kind === 'thread') await handleThread(deps, account, message.id, message.withAuthor);
  else await handleAccountCheck(deps, account);
  await notifyOfStop(deps, account);
}

/** Hands a queue message to the use case that it is for. */
export const handleMessage = (deps: PublisherDeps, message: Message): Promise<void> =>
  route(deps, message).catch(ignoreConflict);
