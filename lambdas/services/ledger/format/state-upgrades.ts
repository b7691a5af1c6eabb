import * as z from 'zod';
import { DAY, MINUTE } from '../../../domain/time.ts';
import type { Upgrades } from './upgrade.ts';
import { renameFields, withSentencesAsReasons } from './upgrade.ts';

export const ACCOUNT_UPGRADES: Upgrades = {
  2: (body) =>
    renameFields(
      { ...body, ...withSentencesAsReasons({ limited: body.limited }) },
      {
        stop: ['stop', { isTold: 'notified' }],
        strikes: 'consecutiveStops',
        stumbled: 'failedJobIds',
        recent: ['recent', { nameless: 'captionHashWithoutMediaId' }],
        renewal: ['tokenRefresh', { print: 'tokenHash' }],
      },
    ),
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
    const unindexedSkipsFrom = Math.max(0, Number(fields.roundStartedAt) - 7 * DAY);
    return { ...fields, unindexedSkipsFrom, feed: fields, sweeps: fields, dailyBudget: fields };
  },
};

const sweepStateOfFormat2 = z.looseObject({
  restricted: z.array(z.number()),
  excluded: z.array(z.object({ id: z.number(), tag: z.string() })).default([]),
});

export const SWEEP_STATE_UPGRADES: Upgrades = {
  2(body) {
    const { restricted, excluded, ...rest } = sweepStateOfFormat2.parse(body);
    const blockedTopics = [...restricted.map((id) => ({ id, isRestricted: true })), ...excluded];
    return renameFields(
      { ...rest, blockedTopics },
      {
        basis: 'resetKey',
        seen: 'seenTopicIds',
        dormant: 'hiddenTopicIds',
        pass: ['pass', { listed: 'listedTopicIds', late: 'oldTopicCount' }],
        hinted: 'webhookTopicIds',
      },
    );
  },
};

const positionOfFormat2 = z.object({ newestAt: z.number() });
const inboxOfFormat2 = z.looseObject({
  replies: positionOfFormat2,
  mentions: positionOfFormat2,
  pendingMentions: z.array(z.looseObject({})),
});

/** Format 2 went by dates alone. Its last minutes are read again, which repeats nothing. */
const upgradePosition = ({ newestAt }: z.infer<typeof positionOfFormat2>) => ({
  floor: { id: Number.MAX_SAFE_INTEGER, at: newestAt - 3 * MINUTE },
  seen: [],
});

export const INBOX_UPGRADES: Upgrades = {
  2(body) {
    const { replies, mentions, pendingMentions, ...rest } = inboxOfFormat2.parse(body);
    return {
      ...rest,
      replies: upgradePosition(replies),
      mentions: upgradePosition(mentions),
      // The writer is unknown, so it may be a moderator.
      pendingMentions: pendingMentions.map((each) => ({ ...each, username: '', isFromModerator: true })),
    };
  },
};
