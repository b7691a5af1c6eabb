import type { Upgrades } from './upgrade.ts';
import { renameFields } from './upgrade.ts';

export const ACCOUNT_UPGRADES: Upgrades = {
  2: (body) =>
    renameFields(body, {
      stop: ['stop', { isTold: 'notified' }],
      strikes: 'consecutiveStops',
      stumbled: 'failedJobIds',
      recent: ['recent', { nameless: 'captionHashWithoutMediaId' }],
      renewal: ['tokenRefresh', { print: 'tokenHash' }],
    }),
};

export const CURSOR_UPGRADES: Upgrades = {
  2(body) {
    const fields = renameFields(body, {
      reached: 'scannedTo',
      marks: 'recentHeads',
      offered: 'evaluatedPostIds',
      starts: 'ruleStarts',
      sweptAt: 'roundStartedAt',
      unswept: 'pendingKeys',
      judged: 'evaluatedTopics',
      replays: 'rangeScans',
      spare: 'leftover',
      countedAt: 'jobsCountedAt',
    });
    // The cursor was flat. The schema of each part keeps its own fields and drops the others.
    return { ...fields, feed: fields, sweeps: fields, dailyBudget: fields };
  },
};

export const SWEEP_STATE_UPGRADES: Upgrades = {
  2: (body) =>
    renameFields(body, {
      basis: 'resetKey',
      seen: 'seenTopicIds',
      dormant: 'hiddenTopicIds',
      pass: ['pass', { listed: 'listedTopicIds', late: 'oldTopicCount' }],
      hinted: 'webhookTopicIds',
      restricted: 'restrictedTopicIds',
      excluded: 'excludedTopics',
      skipped: 'skippedPosts',
      skippedTo: 'skippedReadTo',
    }),
};
