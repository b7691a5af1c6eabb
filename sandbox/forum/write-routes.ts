import { z } from 'zod';
import type { SandboxResponse } from '../http.ts';
import { messageAs, startTopicAs, writeAs } from './composer.ts';
import type { ForumState } from './forum-state.ts';
import { canWhisper, isStaff } from './guardian.ts';
import { PostRefusedError } from './post-validation.ts';
import type { Post, User } from './records.ts';
import {
  badParameter,
  controllerRateLimit,
  type ForumRoute,
  forbidden,
  json,
  notLoggedIn,
  parameters,
  type RequestContext,
} from './responses.ts';
import { postJson } from './serializers.ts';

const flag = z.union([z.boolean(), z.string()]).optional();
const postParametersSchema = z.object({
  raw: z.string().trim().min(1),
  topic_id: z.coerce.number().optional(),
  reply_to_post_number: z.coerce.number().optional(),
  whisper: flag,
  no_bump: flag,
  archetype: z.enum(['regular', 'private_message']).default('regular'),
  title: z.string().trim().default(''),
  target_recipients: z.string().default(''),
  external_id: z.string().optional(),
  category: z.coerce.number().optional(),
  unlist_topic: flag,
});
type PostParameters = z.infer<typeof postParametersSchema>;

function isSet({ postFlags }: ForumState, value: boolean | string | undefined): boolean {
  return value === 'true' ? postFlags !== 'ignored' : value === true && postFlags === 'string-or-boolean';
}

function createPost(context: RequestContext): SandboxResponse {
  const { site, viewer, request } = context;
  if (!viewer) return notLoggedIn();
  const parsed = postParametersSchema.safeParse(parameters(request));
  if (!parsed.success) return badParameter(parsed.error.issues[0]?.path.join('.') || 'body');
  const params = parsed.data;
  if (isSet(site, params.whisper) && !canWhisper(site, viewer)) return forbidden();
  if (isSet(site, params.no_bump) && !isStaff(viewer) && viewer.trustLevel < 4) return badParameter('no_bump');
  if (site.holdsPosts) return json({ action: 'enqueued', success: true, pending_count: 1 });
  return remember(site, JSON.stringify([viewer.id, params]), () => {
    try {
      return json(postJson(site, viewer, submit(context, viewer, params)));
    } catch (error) {
      if (!(error instanceof PostRefusedError)) throw error;
      if (error.waitSeconds !== undefined) return controllerRateLimit(error.waitSeconds);
      return json({ action: 'create_post', errors: [error.message] }, 422);
    }
  });
}

/** An identical request gets the first response again, even if that was a refusal. A rate limit is not remembered. */
function remember(site: ForumState, signature: string, respond: () => SandboxResponse): SandboxResponse {
  const { recentResponses } = site;
  for (const [old, { at }] of recentResponses) {
    if (site.now() - at < site.requestMemoryMs) break;
    recentResponses.delete(old);
  }
  const known = recentResponses.get(signature)?.response;
  const response = known ?? respond();
  if (!known && response.status !== 429) recentResponses.set(signature, { at: site.now(), response });
  return { ...response, headers: { ...response.headers } };
}

function submit({ site, key }: RequestContext, { username }: User, params: PostParameters): Post {
  const { title } = params;
  const raw = site.rewriteRaw?.(params.raw) ?? params.raw;
  if (site.pollFault === 'refused' && raw.includes('[poll'))
    throw new PostRefusedError('You are not allowed to create polls.');
  if (params.topic_id !== undefined) {
    return writeAs(site, username, params.topic_id, raw, {
      replyTo: params.reply_to_post_number || undefined,
      whisper: isSet(site, params.whisper),
      noBump: isSet(site, params.no_bump),
    });
  }
  // Discourse silently ignores the parameter unless the request uses an Api-Key.
  const externalId = key?.kind === 'admin' && site.storesExternalIds ? params.external_id : undefined;
  if (params.archetype !== 'private_message') {
    const unlisted = params.unlist_topic !== undefined && String(params.unlist_topic) !== 'false';
    return startTopicAs(site, username, { categoryId: params.category, title, raw, externalId, unlisted });
  }
  return messageAs(site, username, { to: params.target_recipients.split(','), title, raw, externalId });
}

export const writeRoutes: ForumRoute[] = [[/^\/posts(?:\.json)?$/, createPost]];
