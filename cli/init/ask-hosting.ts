import { DEFAULT_LISTEN, listenAddress, publicAddress } from '../../lambdas/domain/settings/self-host.ts';
import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { type Prompter, parseInput, readFlagOrAsk } from './prompts.ts';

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

const CHOICES = `
The bridge can run in two places:
  aws     serverless in your AWS account, with a dashboard and alarms
  server  on a server of your own, behind its reverse proxy, with no AWS account`;

function readIsServer(answer: string): boolean {
  if (/^(?:aws|a|)$/i.test(answer)) return false;
  if (/^(?:server|s)$/i.test(answer)) return true;
  throw new SettingsError('Answer aws or server.');
}

/** Returns undefined for AWS. */
export async function askHosting(prompter: Prompter, flags: HostingFlags): Promise<SelfHostChoice | undefined> {
  if (flags.selfHost === undefined && flags.listen === undefined) {
    if (!prompter.ask || flags.email !== undefined) return undefined;
    prompter.tell(CHOICES);
    const question = { flag: '--self-host', given: undefined, text: 'Where will it run? [aws]', read: readIsServer };
    if (!(await readFlagOrAsk(prompter, question))) return undefined;
  }
  const url = await readFlagOrAsk(prompter, {
    flag: '--self-host',
    given: flags.selfHost,
    text: 'The public address from which Instagram will fetch pictures, such as https://forum.example.com/instagram',
    read: (answer) => parseInput(publicAddress, answer),
  });
  const listen = await readFlagOrAsk(prompter, {
    flag: '--listen',
    given: flags.listen,
    text: `The host and port to which your proxy forwards that address [${DEFAULT_LISTEN}]`,
    read(answer) {
      const typed = answer || DEFAULT_LISTEN;
      parseInput(listenAddress, typed);
      return typed;
    },
  });
  return { url, listen };
}
