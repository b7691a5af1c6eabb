import { textContent } from 'domutils';
import { Hono } from 'hono';
import { html } from 'hono/html';
import { getMimeType } from 'hono/utils/mime';
import { fileResponse } from '../../console/file-response.ts';
import { type Html, stateBadge } from '../../console/layout.ts';
import { isIn, type Job } from '../../lambdas/domain/job/job.ts';
import { loadWording } from '../../lambdas/domain/language/load-wording.ts';
import { describeStateToModerators } from '../../lambdas/features/conversations/state-text.ts';
import { THREAD_TOPIC_ITEM } from '../../lambdas/features/conversations/thread-item.ts';
import { accountOfJob } from '../../lambdas/features/operate/find-accounts.ts';
import { labelOfState } from '../../lambdas/features/operate/job-view.ts';
import type { Deps } from '../../lambdas/services/deps.ts';
import { INBOX_ITEM } from '../../lambdas/services/ledger/inbox.ts';
import type { Demo } from '../demo/demo.ts';
import { cook, selectFrom } from '../forum/cook.ts';
import { PostRefusedError, type Topic } from '../forum/forum.ts';
import { messageHtml, threadAnchor } from './message-html.ts';

/** A personal message of the bridge. An alert or a response to a mention is about no job. */
export interface TourThread {
  topic: Topic;
  job: Job | undefined;
}

const UNREAD_POLL = 'The bridge is not reading that poll now. Use a newer poll, or a reply.';

async function findJob({ ledger }: Deps, topicId: number): Promise<Job | undefined> {
  const jobId = (await ledger.store(THREAD_TOPIC_ITEM).get(String(topicId)))?.jobId;
  return jobId === undefined ? undefined : ledger.jobs.get(jobId);
}

/** The personal messages that the sandbox forum holds, newest first. */
export function listThreads(deps: Deps, { forum }: Demo): Promise<TourThread[]> {
  const topics = [...forum.topics.values()].filter(({ category }) => !category).reverse();
  return Promise.all(topics.map(async (topic) => ({ topic, job: await findJob(deps, topic.id) })));
}

/** The replies that the bridge would teach for this job now. */
async function suggestReplies(deps: Deps, { forum }: Demo, job: Job): Promise<string[]> {
  const wording = await loadWording(forum.locale);
  const { replies = '' } = await describeStateToModerators(deps, accountOfJob(deps.settings, job), job, wording);
  return selectFrom(cook(forum, replies), 'code').map((code) => textContent(code));
}

async function threadHtml(deps: Deps, demo: Demo, { topic, job }: TourThread): Promise<Html> {
  const { id, title, posts } = topic;
  const suggestions = job ? await suggestReplies(deps, demo, job) : [];
  return html`<details class="card thread" id="${threadAnchor(topic)}" open>
    <summary><span dir="auto">${title}</span>${job ? stateBadge(labelOfState(job.status.state, job.reason.code)) : ''}</summary>
    <div class="messages" id="messages-${id}">${posts.map((post) => messageHtml(deps, demo, post))}</div>
    <form class="composer in-a-row" id="reply-${id}" method="post" action="/sandbox/messages/${id}">
      <div class="suggestions" id="suggestions-${id}" dir="auto" data-live>${suggestions.map(
        (text) => html`<button type="button" data-insert="${text}">${text}</button>`,
      )}</div>
      <textarea name="text" rows="2" required maxlength="32000" dir="auto" aria-label="Your reply" placeholder="Your reply"></textarea>
      <button type="submit" class="primary">Reply</button>
      <output></output>
    </form>
  </details>`;
}

export async function threadList(deps: Deps, demo: Demo, threads: TourThread[]): Promise<Html> {
  const shown = await Promise.all(threads.map((thread) => threadHtml(deps, demo, thread)));
  const empty = html`<p class="card muted" id="no-threads">The bridge is writing its first message…</p>`;
  return html`<div id="threads" data-live>${shown.length > 0 ? shown : empty}</div>`;
}

/** The forum's own words, and a way round them. */
async function explainRefusal(deps: Deps, topicId: number, { message }: PostRefusedError): Promise<string> {
  const job = await findJob(deps, topicId);
  const advice = job && isIn(job, 'review', 'held') ? ' To decide, tap an answer in the poll above.' : '';
  return `The forum refused this: ${message.replace(/(?<![.?])$/, '.')}${advice}`;
}

export const messageRoutes = (deps: Deps, demo: Demo): Hono =>
  new Hono()
    .get('/sandbox/uploads/:sha1', (context) => {
      const upload = demo.forum.uploads.get(context.req.param('sha1'));
      if (!upload) return context.notFound();
      // Browsers play M4V and MOV files as MP4.
      const type = getMimeType(`upload.${upload.extension}`) ?? 'video/mp4';
      return fileResponse(upload.bytes, type, context.req.header('range'));
    })
    .post('/sandbox/votes/:postId/:option', async (context) => {
      const postId = Number(context.req.param('postId'));
      const inbox = await deps.ledger.store(INBOX_ITEM).get('');
      demo.voteAsModerator(postId, Number(context.req.param('option')));
      return context.text(inbox?.openPolls?.some((poll) => poll.postId === postId) ? '' : UNREAD_POLL);
    })
    .post('/sandbox/messages/:topicId', async (context) => {
      const text = String((await context.req.formData()).get('text') ?? '');
      const topicId = Number(context.req.param('topicId'));
      try {
        demo.replyAsModerator(topicId, text.replaceAll('\r\n', '\n').trimEnd());
      } catch (error) {
        if (!(error instanceof PostRefusedError)) throw error;
        return context.text(await explainRefusal(deps, topicId, error), 422);
      }
      return context.redirect('/#review', 303);
    });
