import { BridgeError } from '../../lambdas/domain/errors.ts';
import { host as hostSchema } from '../../lambdas/domain/settings/file-schema.ts';
import { sampleUploads } from '../../lambdas/features/operate/doctor/uploads.ts';
import type { Forum } from '../../lambdas/services/discourse/forum.ts';
import { allowedHosts } from '../../lambdas/services/discourse/uploads.ts';
import type { Prompter } from '../prompts.ts';

export interface MediaHostChoice {
  accepted: string[];
  /** Hosts that were found and not accepted. The settings name them in a comment. */
  others: string[];
}

async function findUnknownHosts({ tell }: Prompter, forum: Forum): Promise<string[]> {
  try {
    const allowed = await allowedHosts(forum);
    const hosts = (await sampleUploads(forum)).map(([host]) => host);
    return hosts.filter((host) => !allowed.includes(host) && hostSchema.safeParse(host).success);
  } catch (error) {
    if (!(error instanceof BridgeError)) throw error;
    tell(`The hosts of the forum’s uploads were not checked, so run \`ig-bridge doctor\` later. ${error.message}`);
    return [];
  }
}

/** Offers the hosts of recent uploads. Any member can link a picture on any host, so only a person can accept one. */
export async function askMediaHosts(prompter: Prompter, forum: Forum): Promise<MediaHostChoice> {
  const choice: MediaHostChoice = { accepted: [], others: [] };
  for (const host of await prompter.progress('Looking at recent uploads', () => findUnknownHosts(prompter, forum))) {
    const found = `Recent posts have uploads on ${host}.`;
    const isAccepted = await prompter.ask?.confirm(`${found} Is that your forum’s own storage or CDN?`);
    if (!prompter.ask) prompter.tell(`${found} If that host belongs to your forum, add it to forum.mediaHosts.`);
    choice[isAccepted ? 'accepted' : 'others'].push(host);
  }
  return choice;
}
