import type * as z from 'zod';
import { checkAccounts, checkLikes, checkRules, checkSchedules, type Refuse } from './conflicts.ts';
import type { Written } from './file-schema.ts';
import { type account, fileSchema, type rule } from './file-schema.ts';
import type { Hours } from './hours.ts';
import { completeHours } from './hours.ts';
import { chooseScheduleId, type Schedule } from './schedule.ts';
import { normalizeName } from './values.ts';

export type Rule = Omit<z.output<typeof rule>, 'account' | 'schedule'> & { schedule?: Schedule };
export type Account = Omit<z.output<typeof account>, 'hours'> & {
  name: string;
  hours?: Hours | undefined;
  rules: Rule[];
};
export type Settings = Omit<Written, 'accounts' | 'rules' | 'messages'> & {
  accounts: Account[];
  /** The admin's own messages, by key. */
  messages?: Record<string, string>;
};
export type SettingsInput = z.input<typeof fileSchema>;

/** Gives each schedule in one account's rules its id and its time zone. */
function completeSchedules(rules: Written['rules'], defaultTimeZone: string): Rule[] {
  const ids = new Set<number>();
  return rules.map(({ account: _, schedule: times, ...own }) => {
    if (!times) return own;
    const id = chooseScheduleId([own.categories.toSorted(), own.tags.toSorted(), own.likes?.top === true], ids);
    ids.add(id);
    return { ...own, schedule: { ...times, id, timeZone: times.timeZone ?? defaultTimeZone } };
  });
}

/** Gives each account its own rules, in the order in which they are written. */
function groupRulesByAccount({ accounts, rules, messages, ...rest }: Written): Settings {
  return {
    ...rest,
    ...(typeof messages === 'object' && { messages }),
    accounts: Object.entries(accounts).map(([name, settings]) => ({
      ...settings,
      name,
      hours: settings.hours && completeHours(settings.hours, rest.timeZone),
      rules: completeSchedules(
        rules.filter(({ account }) => normalizeName(account ?? name) === normalizeName(name)),
        rest.timeZone ?? settings.hours?.timeZone ?? 'UTC',
      ),
    })),
  };
}

export const settingsSchema = fileSchema.transform((settings, context) => {
  const refuse: Refuse = (path, message) => context.addIssue({ code: 'custom', path, message });
  checkAccounts(settings, refuse);
  checkRules(settings, refuse);
  checkSchedules(settings, refuse);
  checkLikes(settings, refuse);
  // `inlineMessages` has replaced a file's name by now, wherever there is a folder to look in.
  if (typeof settings.messages === 'string') refuse(['messages'], 'must name a YAML or JSON file');
  return groupRulesByAccount(settings);
});
