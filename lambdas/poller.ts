import type { Context } from 'aws-lambda';
import { runScheduled } from './scheduled-run.ts';
import { functionClientOptions } from './services/aws/clients.ts';
import { createLambdaDeps } from './services/aws/lambda-deps.ts';

const deps = createLambdaDeps(functionClientOptions('poller'));

export async function handler(_event: unknown, context: Context): Promise<void> {
  await runScheduled(deps, { timeLeft: context.getRemainingTimeInMillis() });
}
