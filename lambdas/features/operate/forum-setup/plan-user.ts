import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import type { ForumWithKey } from './forum-admin.ts';
import { type Confirm, type Step, StepRefusedError } from './step.ts';

const flag = z.boolean().optional();
const userResponse = z.object({ user: z.object({ id: z.number(), admin: flag, moderator: flag }) });
const detailsResponse = z.object({ active: z.boolean(), post_count: z.number() });
const emailResponse = z.object({ email: z.string() });

type User = z.infer<typeof userResponse>['user'];

/** No mail reaches this address, so no person can activate an account that has it. It marks a user as made here. */
const emailOf = (username: string) => `${encodeURIComponent(username).replaceAll('%', '')}@ig-bridge.invalid`;
const pathOf = (username: string) => `/u/${encodeURIComponent(username)}`;

const findUser = async (forum: ForumWithKey, username: string): Promise<User | undefined> =>
  (await forum.find(`${pathOf(username)}.json?skip_track_visit=true`, userResponse))?.user;

async function inspectUser(forum: ForumWithKey, username: string, { id }: User) {
  const details = await forum.find(`/admin/users/${id}.json`, detailsResponse);
  const address = await forum.find(`${pathOf(username)}/emails.json`, emailResponse);
  return {
    isMadeHere: details?.active === true && address?.email.toLowerCase() === emailOf(username).toLowerCase(),
    isUnused: details?.active === true && details.post_count === 0,
    email: address?.email ?? 'no known address',
  };
}

function createUser(forum: ForumWithKey, username: string): Step {
  return {
    subject: 'user',
    kind: 'planned',
    text: `Make the user ${username}, which nobody can log in as.`,
    byHand: `Invite or sign up a user named ${username}, and activate it. Then run forum-setup again in a terminal.`,
    async run() {
      const password = randomBytes(32).toString('base64url');
      forum.deps.telemetry.redactor.learn(password);
      const fields = { name: 'Instagram bridge', username, email: emailOf(username), password };
      await forum.write('POST', '/users.json', { ...fields, active: true, approved: true });
      const user = await findUser(forum, username);
      if (!user || !(await inspectUser(forum, username, user)).isMadeHere)
        throw new StepRefusedError(`The forum reported success, but has no active user ${username}.`);
    },
  };
}

function grantModeration(forum: ForumWithKey, username: string): Step & { kind: 'planned' } {
  return {
    subject: 'role',
    kind: 'planned',
    text: `Make ${username} a moderator, so that the forum does not limit its messages and pictures.`,
    byHand: `Open ${username} under Admin > Users, and press Grant Moderation.`,
    async run() {
      const user = await findUser(forum, username);
      if (user) await forum.write('PUT', `/admin/users/${user.id}/grant_moderation.json`);
      if (!(await findUser(forum, username))?.moderator)
        throw new StepRefusedError(`The forum does not show ${username} as a moderator.`);
    },
  };
}

/** Plans the bridge's user and its role. `isInUse` means that the bridge already has a key of this user. */
export async function planUser(forum: ForumWithKey, username: string, isInUse: boolean, confirm: Confirm) {
  const user = await findUser(forum, username);
  const grant = grantModeration(forum, username);
  if (!user) return [createUser(forum, username), grant];

  const { isMadeHere, isUnused, email } = await inspectUser(forum, username, user);
  const mayBeBridge = user.id > 0 && !user.admin;
  const question = `The user ${username} (${email}) exists, and has no posts. Did you make it for the bridge alone?`;
  if (!mayBeBridge || !(isMadeHere || isInUse || (isUnused && (await confirm(question))))) {
    const adopt = mayBeBridge && isUnused ? ' If you made it for the bridge, run forum-setup in a terminal.' : '';
    const text = `The user ${username} may be a person’s account, so it stays as it is. Set forum.apiUsername to a name that is free, and run forum-setup again.${adopt}`;
    return [{ subject: 'user', kind: 'manual', text }, grant] satisfies Step[];
  }

  const present: Step = { subject: 'user', kind: 'present', text: `The bridge’s user is ${username}.` };
  if (user.moderator)
    return [present, { subject: 'role', kind: 'present', text: `${username} is a moderator.` }] satisfies Step[];
  if (isMadeHere || (await confirm(`Make the existing user ${username} a moderator?`))) return [present, grant];
  return [present, { subject: 'role', kind: 'manual', text: grant.byHand }] satisfies Step[];
}
