import * as z from 'zod';
import type { GraphErrorInfo } from './errors.ts';
import type { Graph } from './graph.ts';
import { ignoreRefusal, readGrant } from './identity.ts';

/** A private reply is a direct message that answers a comment. Its route depends on how the Meta app signs in. */

export type MessageRoute =
  { login: 'instagram' | 'unified' } | { login: 'facebook'; pageId: string; token: string | undefined };

const page = z.object({
  id: z.string().regex(/^\d+$/),
  access_token: z.string().optional(),
  instagram_business_account: z.object({ id: z.string() }).optional(),
});

/** A refused attempt can use up a comment's one reply, so the route is worked out and not tried. */
export async function findMessageRoute(graph: Graph): Promise<MessageRoute> {
  if (await graph.usesInstagramLogin()) return { login: 'instagram' };
  const grant = await readGrant(graph);
  if (grant && !grant.permissions.includes('pages_messaging')) return { login: 'unified' };
  const fields = 'id,instagram_business_account';
  const parameters = { fields: `${fields},access_token`, limit: '100' };
  const listed = await graph
    .call('GET', '/me/accounts', z.object({ data: z.array(page) }), { parameters })
    .catch(ignoreRefusal);
  // A Page's own token has no list of Pages.
  const pages = listed?.data ?? [await graph.call('GET', '/me', page, { parameters: { fields } }).catch(ignoreRefusal)];
  const own = pages.find((each) => each?.instagram_business_account?.id === graph.account.id);
  return own ? { login: 'facebook', pageId: own.id, token: own.access_token } : { login: 'unified' };
}

export async function sendPrivateReply(
  graph: Graph,
  route: MessageRoute,
  { commentId, text, deadline }: { commentId: string; text: string; deadline: number },
): Promise<void> {
  const parameters = { recipient: JSON.stringify({ comment_id: commentId }), message: JSON.stringify({ text }) };
  const [id, token] = route.login === 'facebook' ? [route.pageId, route.token] : [graph.account.id];
  await graph.call('POST', `/${id}/messages`, z.object({ message_id: z.string() }), { parameters, deadline, token });
}

/** The comment is answered already, or is too old, or its writer takes no messages. Other comments may still be answered. */
export const isAboutRecipient = ({ code, subcode }: GraphErrorInfo): boolean => subcode === 2534025 || code === 551;
