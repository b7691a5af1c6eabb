import { isIn, publicationOf } from '../../lambdas/domain/job/job.ts';
import { MINUTE } from '../../lambdas/domain/time.ts';
import { type Http, parseJson } from '../../lambdas/services/http/http.ts';
import type { Item, Table } from '../../lambdas/services/ledger/table.ts';
import {
  type Responses,
  withAccountFields,
  withCachedPosts,
  withCursor,
  withJobs,
  withoutWrites,
  withResponseText,
  withStory,
} from './altered-ports.ts';
import { COMMENT_MUTANTS } from './comment-mutants.ts';
import { SENTENCES } from './forum-commands.ts';
import { jobIn } from './recording.ts';
import { BOT, GROUP } from './scenario.ts';

interface Ports {
  table: Table;
  http: Http;
}

/** Takes one safeguard out of the bridge, from outside, for one invocation. `earlier` lasts for the whole run. */
export type Mutant = (ports: Ports & { isReader?: boolean; earlier: Responses }) => Partial<Ports>;

export const MUTANTS = {
  ...COMMENT_MUTANTS,

  /** The worker believes that it has written its intent, but the job stays as it was. */
  intent: ({ table }) => ({
    table: withJobs(table, (job) =>
      isIn(job, 'publishing')
        ? { ...job, status: { state: 'waiting', notBefore: job.status.dueAt, waitingFor: 'turn' } }
        : job,
    ),
  }),

  /** A job forgets the words that the moderators were last told. */
  baseline: ({ table }) => ({
    table: withJobs(table, (job) => ({ ...job, baseline: job.baseline && { ...job.baseline, text: '' } })),
  }),

  /** The outbox forgets a tag's comment once the comment is live. */
  tagKey: ({ table }) => ({
    table: withJobs(table, (job) => {
      if (!isIn(job, 'published')) return job;
      const { publication } = job.status;
      const outbox = publication.outbox?.filter(({ key, delivery }) => !key.startsWith('tag:') || 'dueAt' in delivery);
      return { ...job, status: { ...job.status, publication: { ...publication, outbox } } };
    }),
  }),

  /** The account's slot always looks free. */
  slot: ({ table }) => ({
    table: {
      ...table,
      put: (item) =>
        table.put(
          item.pk.startsWith('account#') ? { ...item, body: { ...(item.body as object), slot: undefined } } : item,
        ),
    },
  }),

  /** A worker's second request for a post or topic never reaches the forum, and gets the first response again. */
  lastCheck: ({ http }) => ({ http: withCachedPosts(http, new Map(), () => true) }),

  /** The poller's new jobs are written only after its cursor. */
  order({ table }) {
    const postponed: Item[] = [];
    return {
      table: {
        ...table,
        async put(item) {
          if (item.version === 1 && jobIn(item)?.origin === 'rule') return postponed.push(item) > 0;
          const isWritten = await table.put(item);
          if (item.pk === 'cursor') for (const job of postponed.splice(0)) await table.put(job);
          return isWritten;
        },
      },
    };
  },

  /** A job goes to the end of the queue while Instagram processes its upload. */
  place: ({ table }) => ({
    table: withJobs(table, (job) =>
      isIn(job, 'waiting') && job.status.waitingFor === 'processing'
        ? { ...job, queuedAt: job.status.notBefore - MINUTE }
        : job,
    ),
  }),

  /** The forecast does not know of the account's earlier posts. */
  lastPosts: ({ table, isReader }) =>
    isReader ? { table: withAccountFields(table, () => ({ recent: [], lastPublishedAt: undefined })) } : {},

  /** All the time up to the account's last post counts towards `maxWait`. */
  idleTime: ({ table }) => ({
    table: withAccountFields(table, ({ lastPublishedAt = 0 }) => ({ idlePeriods: [{ from: 0, to: lastPublishedAt }] })),
  }),

  /** The account does not remember which time slots are used. */
  timeSlot: ({ table }) => ({
    table: withAccountFields(table, ({ schedules }) => ({
      schedules: schedules?.map((each) => ({ ...each, usedUntil: 0 })),
    })),
  }),

  /** Every rule looks as old as the forum. */
  ruleStart: ({ table }) => ({
    table: withCursor(table, (cursor) => {
      for (const start of [...Object.values(cursor.ruleStarts), ...(cursor.likesStarts ?? [])]) start.at = 0;
    }),
  }),

  /** The forum is not asked to rank topics by their likes. */
  ranking: ({ http }) => ({
    http: (request) => http({ ...request, url: request.url.replace('order%3Alikes-op', 'order%3Acreated') }),
  }),

  /** A job has one like more than the forum counted. */
  likeCount: ({ table }) => ({
    table: withJobs(table, (job) => ({ ...job, likes: job.likes && { ...job.likes, count: job.likes.count + 1 } })),
  }),

  /** The forum's ranking by likes always looks empty. */
  candidates: ({ http }) => ({
    http: withResponseText(http, /order%3Alikes-op/, (text) =>
      JSON.stringify(parseJson(text) ?? text, (key, value) => (key === 'topics' ? [] : value)),
    ),
  }),

  /** Every profile seems to say yes. */
  profile: ({ http }) => ({ http: withResponseText(http, /\/u\//, (text) => text.replaceAll('"no"', '"yes"')) }),

  /** A job does not keep a person's edits. */
  edits: ({ table }) => ({ table: withJobs(table, (job) => ({ ...job, edits: undefined })) }),

  /** The link page relies on what was read about a post before. */
  linkCheck({ http, table, earlier }) {
    let isUpdating = false;
    return {
      http: withCachedPosts(http, earlier, () => isUpdating),
      table: {
        ...table,
        get(pk) {
          isUpdating ||= pk.startsWith('linkPage#');
          return table.get(pk);
        },
      },
    };
  },

  /** The cursor does not remember the newest posts, so it cannot notice a restore. */
  knownPosts: ({ table }) => ({
    table: withCursor(table, (cursor) => {
      cursor.feed.knownPosts = [];
    }),
  }),

  /** The ledger does not remember which category a rule's name meant. */
  categoryIds: ({ table }) => ({ table: withoutWrites(table, ({ pk }) => pk === 'names') }),

  /** A job does not remember which commands have changed it. */
  commandIds: ({ table }) => ({ table: withJobs(table, (job) => ({ ...job, commandIds: undefined })) }),

  /** The bot's posts do not say which reply they respond to. */
  markers: ({ http }) => ({ http: withResponseText(http, /\/t\//, (text) => text.replaceAll('answers', 'ignored')) }),

  /** All staff count as members of the group. */
  members: ({ http }) => ({
    http: (request) => http({ ...request, url: request.url.replace(`/${GROUP}/members`, '/staff/members') }),
  }),

  /** Every preview looks old enough for any moderator to have seen it. */
  typingTime: ({ http }) => ({
    http: withResponseText(http, /\/t\/.*\.json/, (text) =>
      JSON.stringify(parseJson(text) ?? text, (_, value) =>
        value?.username === BOT && value.raw ? { ...value, created_at: new Date(0).toISOString() } : value,
      ),
    ),
  }),

  /** An author's yes covers whatever the post becomes. */
  consent: ({ table }) => ({
    table: withJobs(table, (job) => {
      if (!job.consent?.answer?.agrees || !job.content) return job;
      const { key, drawingHash } = job.content;
      return { ...job, consent: { ...job.consent, answer: { ...job.consent.answer, key, drawingHash } } };
    }),
  }),

  /** Nothing is remembered about a member. */
  askedAt: ({ table }) => ({ table: withoutWrites(table, ({ pk }) => pk.startsWith('member#')) }),

  /** The ids behind the excluded names are not remembered. */
  exclusions: ({ table }) => ({ table: withoutWrites(table, ({ pk }) => pk === 'names') }),

  /** Discovery never starts a skipped job again. */
  secondChances: ({ table }) => ({
    table: withoutWrites(table, (item) => {
      const [before, after] = jobIn(item)?.history.slice(-2) ?? [];
      return before?.state === 'skipped' && after?.state === 'waiting' && !after.by;
    }),
  }),

  /** A job does not remember what a person chose. */
  fingerprint: ({ table }) => ({
    table: withJobs(table, (job) => ({ ...job, source: job.source && { ...job.source, fingerprint: undefined } })),
  }),

  /** The inbox moves past a command without storing it as pending. */
  inbox: ({ table }) => ({
    table: {
      ...table,
      put: (item) =>
        table.put(
          item.pk === 'inbox'
            ? { ...item, body: { ...(item.body as object), pendingReplies: [], pendingMentions: [] } }
            : item,
        ),
    },
  }),

  /** Every sentence that is not a command reads as thanks. */
  listening: ({ http }) => ({
    http: withResponseText(http, /\.json/, (text) =>
      SENTENCES.reduce((rest, sentence) => rest.replaceAll(JSON.stringify(sentence), '"Thank you"'), text),
    ),
  }),

  /** Every vote in a poll looks like a yes. */
  votes: ({ http }) => ({
    http: withResponseText(http, /\.json/, (text) =>
      JSON.stringify(parseJson(text) ?? text, (_, value) =>
        value?.preloaded_voters
          ? { ...value, preloaded_voters: { [value.options[0].id]: Object.values(value.preloaded_voters).flat() } }
          : value,
      ),
    ),
  }),

  /** An account does not remember that its ledger went back. */
  ledgerRestore: ({ table, http }) => ({
    table: withAccountFields(table, () => ({ ledgerRestore: undefined })),
    http: withResponseText(http, /\/media\?/, (text) => text.replaceAll('/p/', '/q/')),
  }),

  /** A story counts as sent only once its id is known. */
  storyRecord: ({ table }) => ({
    table: withStory(table, (story) =>
      story.state === 'sent' && !story.mediaId ? { state: 'pending', attempts: 0, notBefore: 0 } : story,
    ),
  }),

  /** A story relies on the privacy check of its post. */
  storyCheck({ http, table, earlier }) {
    let hasStory = false;
    return {
      http: withCachedPosts(http, earlier, () => hasStory),
      table: {
        ...table,
        put(item) {
          const job = jobIn(item);
          if (job) hasStory = publicationOf(job)?.story?.state === 'pending';
          return table.put(item);
        },
      },
    };
  },

  /** A story that must wait is forgotten. */
  storyRetry: ({ table }) => ({ table: withStory(table, (story) => (story.state === 'pending' ? undefined : story)) }),

  /** A story's id is not kept. Instead the story counts as gone. */
  storyId: ({ table }) => ({
    table: withStory(table, (story) => (story.state === 'sent' ? { ...story, mediaId: '1', goneAt: 1 } : story)),
  }),

  /** The account does not look paused to a worker whose job has a story to send. Its writes keep the pause. */
  pause({ table }) {
    let hasStory = false;
    let hidden = {};
    const reading = withAccountFields(table, ({ pausedAt }) => {
      hidden = hasStory && pausedAt !== undefined ? { pausedAt } : {};
      return hasStory ? { pausedAt: undefined } : {};
    });
    return {
      table: {
        ...reading,
        put(item) {
          const job = jobIn(item);
          if (job) hasStory = publicationOf(job)?.story?.state === 'pending';
          return table.put(
            item.pk.startsWith('account#') ? { ...item, body: { ...(item.body as object), ...hidden } } : item,
          );
        },
      },
    };
  },

  /** The refusal of a handle looks like the refusal of a picture's shape. */
  handles: ({ http }) => ({
    http: withResponseText(http, /\/media$/, (text) =>
      text.replace(/"code":[12]10/, '"code":36003').replace(/22070(?:18|66)/, '2207009'),
    ),
  }),

  /** A carousel's first two slides change places. */
  children: ({ http }) => ({
    http: (request) =>
      http(
        typeof request.body === 'string'
          ? { ...request, body: request.body.replace(/(children=)(\d+)(%2C)(\d+)/, '$1$4$3$2') }
          : request,
      ),
  }),
} satisfies Record<string, Mutant>;
