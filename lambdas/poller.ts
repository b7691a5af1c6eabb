import type { Context } from 'aws-lambda';
import { deployedBridge } from './bridge/deployed.ts';
import { poll } from './discover/poll.ts';

const bridge = deployedBridge();

export async function handler(_event: unknown, context: Context): Promise<void> {
  await poll(bridge, { timeLeft: context.getRemainingTimeInMillis() });
}
