import { tokenName } from './constants.ts';
import type { Written } from './file-schema.ts';
import { completeHours } from './hours.ts';
import { findTimeOutsideHours } from './schedule.ts';
import { normalizeName } from './values.ts';

/** Checks for settings that are valid alone but conflict with each other. */

export type Refuse = (path: PropertyKey[], message: string) => void;

export function checkAccounts({ accounts, forum, moderators }: Written, addIssue: Refuse): void {
  const all = Object.entries(accounts);
  if (all.length === 0) addIssue(['accounts'], 'needs at least one account');
  for (const [index, [name, { id, linkInBio, comments }]] of all.entries()) {
    if (comments && !moderators)
      addIssue(['accounts', name, 'comments'], 'needs `moderators`: the group that gets the comments');
    if (linkInBio && forum.publicUrl === 'none')
      addIssue(
        ['accounts', name, 'linkInBio'],
        'needs a forum that readers can reach, but `forum.publicUrl` is `none`',
      );
    if (!/^[\w-]+$/.test(name)) addIssue(['accounts', name], 'must be named with letters, digits, - and _');
    for (const [earlier, other] of all.slice(0, index)) {
      if (other.id === id) addIssue(['accounts', name, 'id'], `is also the id of "${earlier}"; merge the two accounts`);
      if (tokenName(earlier) === tokenName(name)) {
        addIssue(['accounts', name], `would share ${tokenName(name)} with "${earlier}"; rename one of the accounts`);
      }
    }
  }
}

export function checkSchedules({ accounts, rules, timeZone }: Written, addIssue: Refuse): void {
  for (const [index, { account, schedule }] of rules.entries()) {
    const [, own] =
      Object.entries(accounts).find(([name]) => normalizeName(account ?? name) === normalizeName(name)) ?? [];
    if (!schedule || !own?.hours) continue;
    const hours = completeHours(own.hours, timeZone);
    const times = { ...schedule, timeZone: schedule.timeZone ?? timeZone ?? hours.timeZone };
    const outside = findTimeOutsideHours(times, hours);
    if (outside) {
      const fix = 'change the schedule or the hours';
      addIssue(['rules', index, 'schedule'], `has ${outside}, which is outside the account’s \`hours\`; ${fix}`);
    }
  }
}

export function checkLikes({ rules }: Written, addIssue: Refuse): void {
  for (const [index, { likes, posts, schedule, delay }] of rules.entries()) {
    const path = ['rules', index, 'likes'];
    if (!likes) continue;
    if (posts === 'all')
      addIssue(path, 'counts first posts only, so remove `posts: all`; for replies, use `publish TOPIC --top N`');
    if (likes.top && !schedule)
      addIssue([...path, 'top'], 'needs `schedule`: the times at which the most-liked post goes out');
    if (likes.within <= (likes.top ? delay : 0))
      addIssue([...path, 'within'], likes.top ? 'must be longer than `delay`' : 'must be longer than 0s');
  }
}

export function checkRules({ accounts, rules, forum }: Written, addIssue: Refuse): void {
  const names = Object.keys(accounts);
  for (const [index, { account, categories, tags, wholeForum, allowPrivate, delay, maxWait }] of rules.entries()) {
    const rulePath = ['rules', index];
    if (account ? !names.map(normalizeName).includes(normalizeName(account)) : names.length > 1) {
      addIssue([...rulePath, 'account'], `must be one of: ${names.join(', ')}`);
    }
    if (categories.length + tags.length === 0 && !wholeForum) {
      addIssue(rulePath, 'would publish the whole forum; add `categories` or `tags`, or say `wholeForum: true`');
    }
    if (allowPrivate && categories.length === 0) {
      addIssue(
        [...rulePath, 'allowPrivate'],
        'needs `categories`: name each restricted category that may be published',
      );
    }
    if (rules[index]?.needsConsent && !rules[index].askConsent && !forum.userFields.consent) {
      addIssue(
        [...rulePath, 'needsConsent'],
        'needs `forum.userFields.consent`: the profile field in which members give their consent',
      );
    }
    if (rules[index]?.collaborate && !forum.userFields.handle) {
      addIssue(
        [...rulePath, 'collaborate'],
        'needs `forum.userFields.handle`: the profile field in which members give their Instagram handle',
      );
    }
    if (rules[index]?.linkOnComment && forum.publicUrl === 'none')
      addIssue([...rulePath, 'linkOnComment'], 'needs a forum that readers can reach, but `forum.publicUrl` is `none`');
    if (maxWait <= delay) addIssue([...rulePath, 'maxWait'], 'must be longer than `delay`');
  }
}
