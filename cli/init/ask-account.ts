import { BridgeError } from '../../lambdas/domain/errors.ts';
import { tokenName } from '../../lambdas/domain/settings/constants.ts';
import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { address, instagramId, username } from '../../lambdas/domain/settings/values.ts';
import { describeProfile } from '../../lambdas/features/operate/doctor/account.ts';
import { hostOfToken } from '../../lambdas/features/operate/doctor/token.ts';
import { oneAccount } from '../../lambdas/features/operate/find-accounts.ts';
import { createInstagramClient } from '../../lambdas/services/deps.ts';
import { accountsOfToken, type Profile } from '../../lambdas/services/instagram/identity.ts';
import type { Environment } from '../../server/environment-secret-store.ts';
import { ACCOUNT, createInitDeps } from './init-deps.ts';
import { type Prompter, parseInput, readFlagOrAsk } from './prompts.ts';

export interface AccountFlags {
  accountId?: string;
  graphUrl?: string;
}

export interface FoundAccount extends Profile {
  /** Undefined for the default. */
  graphUrl: string | undefined;
}

export const TOKEN = tokenName(ACCOUNT);

/** Returns the Graph URL that a token needs, or undefined if the default URL is right. */
export const graphUrlFor = (token: string): string | undefined =>
  hostOfToken(token) === 'graph.instagram.com' ? 'https://graph.instagram.com' : undefined;

function choose(prompter: Prompter, given: string | undefined, own: Profile[]): Profile | Promise<Profile> {
  const [only, another] = own;
  if (only && !another && given === undefined) return only;
  const choices = own.map(describeProfile).join(', ');
  return readFlagOrAsk(prompter, {
    flag: '--account-id',
    given,
    text: only
      ? `Which account? The token has access to ${choices}`
      : 'The Instagram account’s id, shown beside the token',
    read(answer) {
      if (!only && !answer)
        throw new SettingsError(`Give the account’s id, or set ${TOKEN} so that the id can be looked up.`);
      if (!only) return { id: parseInput(instagramId, answer) };
      const wanted = username.safeParse(answer).data;
      const found = own.find((each) => each.id === answer || (wanted && each.username === wanted));
      if (found) return found;
      throw new SettingsError(`Choose an account that the token has access to: ${choices}.`);
    },
  });
}

export async function askAccount(
  prompter: Prompter,
  flags: AccountFlags,
  forumUrl: string,
  environment: Environment,
): Promise<FoundAccount> {
  const givenUrl = await readFlagOrAsk(
    { tell: prompter.tell },
    {
      flag: '--graph-url',
      given: flags.graphUrl,
      text: '',
      read: (url) => (url ? parseInput(address, url) : undefined),
    },
  );
  const ask = flags.accountId === undefined ? prompter.ask : undefined;
  const question = '\nYour Instagram token, to find the account (hidden, and not stored; empty to type the id): ';

  for (let token = environment[TOKEN]?.trim(); ; token = undefined) {
    token ||= (await ask?.(question, { hidden: true })) ?? '';
    const graphUrl = givenUrl ?? graphUrlFor(token);
    const deps = createInitDeps({ forum: { url: forumUrl }, graphUrl }, { ...environment, [TOKEN]: token });
    try {
      const own = token ? await accountsOfToken(createInstagramClient(deps, oneAccount(deps.settings, ACCOUNT))) : [];
      if (token && own.length === 0) prompter.tell('Meta lists no Instagram account for this token.');
      return { ...(await choose(prompter, flags.accountId, own)), graphUrl };
    } catch (error) {
      if (!ask || !(error instanceof BridgeError)) throw error;
      prompter.tell(
        error.detail.badToken ? 'Instagram refuses that token. Copy the whole token again.' : error.message,
      );
    }
  }
}
