import { InvalidStateError } from '../../domain/errors.ts';
import { nameOfPost } from '../../domain/job/describe-state.ts';
import type { Job } from '../../domain/job/job.ts';
import type { Account, Settings } from '../../domain/settings/schema.ts';
import { SettingsError } from '../../domain/settings/settings-error.ts';
import { normalizeName } from '../../domain/settings/values.ts';

/** All accounts, or the one that is named. */
export function accountsNamed({ accounts }: Settings, name: string | undefined): Account[] {
  const named = accounts.filter(
    (account) => name === undefined || [normalizeName(account.name), account.id].includes(normalizeName(name)),
  );
  if (named.length > 0) return named;
  throw new SettingsError(
    `There is no account "${name}". The settings have: ${accounts.map((each) => each.name).join(', ')}.`,
  );
}

export function oneAccount(settings: Settings, name: string | undefined): Account {
  const [account, another] = accountsNamed(settings, name);
  if (account && !another) return account;
  throw new SettingsError(
    `Choose an account with --account: ${settings.accounts.map((each) => each.name).join(', ')}.`,
  );
}

export function accountOfJob({ accounts }: Settings, job: Job): Account {
  const account = accounts.find(({ id }) => id === job.accountId);
  if (account) return account;
  throw new InvalidStateError(`The account of ${nameOfPost(job)} is no longer in the settings.`);
}
