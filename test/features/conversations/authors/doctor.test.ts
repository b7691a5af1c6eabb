import { expect, test } from 'vitest';
import { runChecks } from '../../../../lambdas/features/operate/doctor/doctor.ts';
import { createConsentForum } from './consent-forum.ts';

const told = { alerts: { forumGroup: 'feed' } };

test.each([
  [told, undefined, /^ok writing.*\nok askConsent/],
  [{}, undefined, /warning askConsent: Nobody on the forum is told/],
  [{ ...told, bot: { trustLevel: 2 } }, undefined, /warning askConsent: bridge is not a moderator/],
  [{ ...told, bot: { admin: true } }, undefined, /warning askConsent: bridge is an admin/],
  [told, ['global:read', 'topics:write'], /failed writing: The key lacks uploads: create/],
])('doctor checks the bot and its key for askConsent (%#)', async (options, scopes, expected) => {
  const { harness } = await createConsentForum(options);
  if (scopes) harness.useKey({ username: 'bridge', scopes });
  const lines = [];
  for await (const { result, check, message } of runChecks(harness.deps, { reason: 'Not deployed.' })) {
    if (check === 'uploads') break;
    if (['writing', 'askConsent'].includes(check)) lines.push(`${result} ${check}: ${message}`);
  }
  expect(lines.join('\n')).toMatch(expected);
});
