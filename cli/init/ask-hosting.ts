import { DEFAULT_LISTEN, listenAddress, publicAddress } from '../../lambdas/domain/settings/self-host.ts';
import type { Prompter } from '../prompts.ts';
import { parseInput, readFlagOrAsk } from './read-input.ts';

export interface HostingFlags {
  selfHost?: string;
  listen?: string;
  /** Only a bridge on AWS has alarms, so this flag also says where the bridge will run. */
  email?: string;
}

export interface SelfHostChoice {
  url: string;
  listen: string;
}

const PLACES = [
  { value: 'aws', label: 'On AWS', hint: 'serverless, with a dashboard and alarms' },
  { value: 'server', label: 'On this server', hint: 'behind your reverse proxy, with no AWS account' },
];

/** Returns undefined for AWS. */
export async function askHosting(
  prompter: Prompter,
  flags: HostingFlags,
  forumUrl: string,
): Promise<SelfHostChoice | undefined> {
  if (flags.selfHost === undefined && flags.listen === undefined) {
    if (!prompter.ask || flags.email !== undefined) return undefined;
    if ((await prompter.ask.choose('Where will the bridge run?', PLACES)) === 'aws') return undefined;
  }
  const url = await readFlagOrAsk(prompter, {
    flag: '--self-host',
    given: flags.selfHost,
    prompt: (ask) =>
      ask.text('The public address from which Instagram will fetch pictures', `${new URL(forumUrl).origin}/instagram`),
    read: (answer) => parseInput(publicAddress, answer),
  });
  const listen = await readFlagOrAsk(prompter, {
    flag: '--listen',
    given: flags.listen,
    prompt: (ask) => ask.text('The host and port to which your proxy forwards that address', DEFAULT_LISTEN),
    read(answer) {
      const typed = answer || DEFAULT_LISTEN;
      parseInput(listenAddress, typed);
      return typed;
    },
  });
  return { url, listen };
}
