import type { Job } from '../../../domain/job/job.ts';
import type { COMMANDS } from '../../../domain/language/catalogues/commands.ts';
import type { Wording } from '../../../domain/language/reason.ts';
import { reasonOfError } from '../../../domain/refusals.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import type { Deps } from '../../../services/deps.ts';
import { inlineText, sayInMarkdown } from '../../../services/discourse/markdown.ts';
import { describeStateToModerators } from '../state-text.ts';
import { findThreadUrl } from './queue-text.ts';

/** The Markdown that several responses to mentions share. */

/** Who responds to a mention, and in which words. */
export interface Responder {
  botName: string;
  wording: Wording;
}

export const formatCommand = ({ botName, wording }: Responder, command: keyof typeof COMMANDS): string =>
  `\`@${botName} ${wording.say(command)}\``;

export const describeCommands = (responder: Responder): string =>
  sayInMarkdown(responder.wording, {
    code: 'mentionHelp',
    publish: formatCommand(responder, 'PUBLISH_POST'),
    publishTop: formatCommand(responder, 'PUBLISH_TOP'),
    unpublish: formatCommand(responder, 'UNPUBLISH_POST'),
    showQueue: formatCommand(responder, 'SHOW_QUEUE'),
    showReport: formatCommand(responder, 'SHOW_REPORT'),
    pause: formatCommand(responder, 'PAUSE'),
    resume: formatCommand(responder, 'RESUME'),
  });

/** Names the account after a link, if the bridge has several. */
export const withAccount = ({ settings }: Deps, account: Account, link: string): string =>
  settings.accounts.length > 1 ? `${link} (${inlineText(account.name)})` : link;

/** Where a job stands. Its own thread is the place for replies, so they are not listed here. */
export async function describeJob(deps: Deps, account: Account, job: Job, wording: Wording): Promise<string> {
  const { summary } = await describeStateToModerators(deps, account, job, wording);
  const url = await findThreadUrl(deps, job);
  return url ? `${summary} ${wording.say({ code: 'mentionOpenThread', url })}` : summary;
}

/** Says why a post that a moderator asked for cannot go to Instagram. */
export function describeRefusal({ settings }: Deps, postId: number, refusal: Error, wording: Wording): string {
  const why = inlineText(wording.say(reasonOfError(refusal)));
  return sayInMarkdown(wording, { code: 'mentionRefused', url: `${settings.forum.url}/p/${postId}`, why });
}
