import { expect, test } from 'vitest';
import { checkAlarmMail } from '../../../lambdas/features/operate/doctor/alarm-mail.ts';

const ARN = 'arn:aws:sns:eu-west-1:123456789012:alarms';
const listing = (address: string, isConfirmed: boolean) => async () => [{ address, isConfirmed }];

test.each([
  ['confirmed', ARN, listing('Admin@example.com', true), 'ok', /is confirmed/],
  ['never confirmed, and dropped', ARN, listing('other@example.com', true), 'warning', /48 hours.*aws sns subscribe/],
  ['not readable', ARN, () => Promise.reject(new Error('Access denied')), 'unchecked', /Access denied/],
  ['in a stack of release 0.1', undefined, listing('admin@example.com', true), 'unchecked', /cdk deploy/],
])('the alarm mail’s subscription is %s', async (_, arn, listSubscriptions, result, message) => {
  expect(await checkAlarmMail('admin@example.com', { arn, listSubscriptions })).toEqual({
    result,
    message: expect.stringMatching(message),
  });
});
