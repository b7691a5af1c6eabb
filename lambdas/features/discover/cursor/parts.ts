import type { Cursor } from './cursor-item.ts';
import { DailyBudget } from './daily-budget.ts';
import { FeedPosition } from './feed-position.ts';
import { MissingReplies } from './missing-replies.ts';
import { RangeScans } from './range-scans.ts';
import { RuleStarts } from './rule-starts.ts';
import { SweepSchedule } from './sweep-schedule.ts';

/** Each step of discovery declares the parts, and the methods of them, that it may use. */
export interface CursorParts {
  feed: FeedPosition;
  ruleStarts: RuleStarts;
  sweeps: SweepSchedule;
  rangeScans: RangeScans;
  missingReplies: MissingReplies;
  dailyBudget: DailyBudget;
}

/** Hands each part of the cursor to its owner. The owners change `cursor` in place, and the caller stores it. */
export const splitCursor = (cursor: Cursor): CursorParts => ({
  feed: new FeedPosition(cursor.feed),
  ruleStarts: new RuleStarts(cursor),
  sweeps: new SweepSchedule(cursor.sweeps),
  rangeScans: new RangeScans(cursor.rangeScans),
  missingReplies: new MissingReplies(cursor),
  dailyBudget: new DailyBudget(cursor.dailyBudget),
});
