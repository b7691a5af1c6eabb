import { APP_ROLE_FIX, GraphError, isUnknownObject } from '../../../services/instagram/errors.ts';
import { accountsOfToken, type Profile, readProfile } from '../../../services/instagram/identity.ts';
import type { Instagram } from '../../../services/instagram/instagram.ts';
import { type CheckResult, failed, ok, warning } from './finding.ts';

export const describeProfile = ({ id, username }: Profile): string => (username ? `${id} (@${username})` : id);

export async function checkAccountId(instagram: Instagram): Promise<CheckResult> {
  const { id, name } = instagram.account;
  try {
    return ok(`The account is ${describeProfile(await readProfile(instagram))}.`);
  } catch (error) {
    const isWrongId = error instanceof GraphError && (isUnknownObject(error.info) || error.kind === 'permanent');
    if (!isWrongId) throw error;
    const own = (await accountsOfToken(instagram)).map(describeProfile).join(' or ');
    const fix = own
      ? `Set accounts.${name}.id to ${own}.`
      : `Make the Instagram account a professional one, give it to the Meta app, and make a new token. ${APP_ROLE_FIX}`;
    const cause =
      own && error.kind === 'permanent'
        ? `${id} is not an Instagram account’s id. It may be the id of a Facebook Page.`
        : `The token has no access to the Instagram account ${id}.`;
    return failed(`${cause} ${fix}`);
  }
}

export async function checkQuota(instagram: Instagram): Promise<CheckResult> {
  const { used, total } = await instagram.quota();
  const usage = `${used} of Instagram’s ${total} posts in 24 hours are used.`;
  return used < total ? ok(usage) : warning(`${usage} Posts wait, and go out when quota is free again.`);
}
