import 'zod/compile';

export { MUTANTS } from './mutants.ts';
export { Random } from './random.ts';
export {
  asksConsent,
  chooseScenario,
  hasAllFormats,
  hasExclusions,
  hasFollowers,
  hasLinkPage,
  hasLiveChanges,
  hasModerators,
  hasTaps,
  needsConsent,
  rareEventOf,
} from './scenario.ts';
export { addTo, emptyTotals, simulate } from './simulate.ts';
export { hasTimedRules } from './timed-rules.ts';
