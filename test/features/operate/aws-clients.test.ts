import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SQSClient } from '@aws-sdk/client-sqs';
import { SSMClient } from '@aws-sdk/client-ssm';
import { expect, test } from 'vitest';
import { commandClientOptions } from '../../../cli/aws-options.ts';
import { TIMEOUT_SECONDS } from '../../../lambdas/domain/settings/constants.ts';
import { functionClientOptions } from '../../../lambdas/services/aws/clients.ts';

test.each(Object.entries(TIMEOUT_SECONDS))(
  'every try of an AWS call ends before the %s does',
  async (name, seconds) => {
    const options = functionClientOptions(name);
    for (const Client of [DynamoDBClient, SQSClient, SSMClient]) {
      const tries = await new Client(options).config.maxAttempts();
      expect(tries * options.requestHandler.requestTimeout).toBeLessThan(seconds * 1000);
    }
  },
);

test.each([
  [{ AWS_REGION: 'eu-west-1', AWS_DEFAULT_REGION: 'eu-north-1' }, 'eu-west-1', undefined],
  [{ AMAZON_REGION: 'eu-west-1', AWS_DEFAULT_REGION: 'eu-north-1' }, 'eu-west-1', undefined],
  [{ AWS_DEFAULT_PROFILE: 'club' }, undefined, 'club'],
  [{ AWS_DEFAULT_PROFILE: 'club', AWS_PROFILE: 'work' }, undefined, undefined],
  [{ AWS_DEFAULT_PROFILE: 'club', AWS_ACCESS_KEY_ID: 'test' }, undefined, undefined],
])('the command follows cdk for %j, and leaves the rest to the SDK', (env, region, profile) => {
  const options = commandClientOptions(env);
  expect([options.region, options.profile]).toEqual([region, profile]);
});
