import * as z from 'zod';
import { anyRuleAllowsPrivate } from '../../domain/rules/match.ts';
import { MINUTE } from '../../domain/time.ts';
import type { Forum } from './forum.ts';

const CHANNEL = '/latest';

/** A poll from this position returns only the channel's current position. */
export const BUS_START = -1;

const messages = z.array(z.object({ message_id: z.number(), channel: z.string(), data: z.unknown() }));
const status = z.object({ [CHANNEL]: z.number() });

export interface BusUpdate {
  position: number;
  /** Something was posted. The message does not say which post, so the poller must read the feed. */
  isActive: boolean;
}

/** Makes one long poll of the message bus. The forum keeps the request open for up to 25 seconds. */
export async function pollBus(
  forum: Forum,
  clientId: string,
  position: number,
  signal: AbortSignal,
): Promise<BusUpdate> {
  const path = `/message-bus/${clientId}/poll`;
  // Each poll spends the key's request budget, so the key is sent only for categories that need it.
  const needsKey = anyRuleAllowsPrivate(forum.deps.settings.accounts);
  const response = await forum.send('POST', path, {
    headers: { 'content-type': 'application/json', 'dont-chunk': 'true', ...(needsKey && (await forum.credentials())) },
    body: JSON.stringify({ [CHANNEL]: position }),
    timeout: MINUTE,
    signal,
  });
  const parsed = messages.safeParse(response.json);
  if (response.status !== 200 || !parsed.success) throw forum.toError(path, response);

  const update = { position, isActive: false };
  for (const { channel, message_id, data } of parsed.data) {
    // A status message moves the position past messages that the bridge may not see, or back after a bus reset.
    const next =
      channel === CHANNEL ? message_id : channel === '/__status' ? status.safeParse(data).data?.[CHANNEL] : undefined;
    if (next === undefined) continue;
    update.position = next;
    update.isActive = true;
  }
  return update;
}
