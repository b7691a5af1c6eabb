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
import type { Prompter } from '../prompts.ts';
import { ACCOUNT, createInitDeps } from './init-deps.ts';
import { parseInput, readFlagOrAsk } from './read-input.ts';

export interface AccountFlags {
  accountId?: string;
  graphUrl?: string;
}

export interface FoundAccount extends Profile {
  /** Undefined for the default. */
  graphUrl: string | undefined;
  /** Empty if none was given. */
  token: string;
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
    prompt: (ask) =>
      only
        ? ask.choose(
            'Which Instagram account?',
            own.map((each) => ({ value: each.id, label: describeProfile(each) })),
          )
        : ask.text('The Instagram account’s id, which Meta shows beside the token'),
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

/** Returns an empty string if no token is given. */
export const askToken = (prompter: Prompter, subject: string): Promise<string> =>
  readFlagOrAsk(prompter, {
    flag: TOKEN,
    given: undefined,
    prompt: (ask) => ask.secret(`${subject} (leave empty to set it later)`),
    read(token) {
      // A key of the forum must not be sent to Meta.
      if (/^[!-~]*$/.test(token) && !/^[\da-f]{64}$/.test(token)) return token;
      throw new SettingsError('That is not a token from Meta. A token starts with EAA or IGAA, and has no spaces.');
    },
  });

export async function askAccount(
  prompter: Prompter,
  flags: AccountFlags,
  forumUrl: string,
  environment: Environment,
): Promise<FoundAccount> {
  const givenUrl = await readFlagOrAsk(prompter, {
    flag: '--graph-url',
    given: flags.graphUrl,
    read: (url) => (url ? parseInput(address, url) : undefined),
  });
  const { ask, warn, progress } = prompter;

  for (let token = environment[TOKEN]?.trim(); ; token = undefined) {
    token ||= await askToken(prompter, 'Your token from Meta');
    const graphUrl = givenUrl ?? graphUrlFor(token);
    const deps = createInitDeps({ forum: { url: forumUrl }, graphUrl }, { ...environment, [TOKEN]: token });
    try {
      const graph = createInstagramClient(deps, oneAccount(deps.settings, ACCOUNT));
      const own = token ? await progress('Looking for your Instagram account', () => accountsOfToken(graph)) : [];
      if (token && own.length === 0) warn('Meta lists no Instagram account for this token.');
      return { ...(await choose(prompter, flags.accountId, own)), graphUrl, token };
    } catch (error) {
      if (!ask || !(error instanceof BridgeError)) throw error;
      warn(error.detail.badToken ? 'Instagram refuses that token. Copy the whole token again.' : error.message);
    }
  }
}
