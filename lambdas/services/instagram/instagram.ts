import * as z from 'zod';
import { BridgeError, toBridgeError } from '../../domain/errors.ts';
import type { Intent } from '../../domain/job/publication.ts';
import { tokenName } from '../../domain/settings/constants.ts';
import { SECOND } from '../../domain/time.ts';
import {
  classify,
  classifyVideoFailure,
  GraphError,
  isDefiniteRefusal,
  isForbidden,
  isUnknownObject,
  toAccountError,
} from './errors.ts';
import { Graph } from './graph.ts';

/** Ids exceed 2^53, so a JSON number would lose digits. Only a string is accepted. */
export const created = z.object({ id: z.string().regex(/^\w+$/) }).transform(({ id }) => id);

const publishResponse = z
  .object({ id: z.string().regex(/^\w+$/), config_issue: z.unknown().optional() })
  .transform(({ id, config_issue }) => ({
    mediaId: id,
    isCaptionMissing: JSON.stringify(config_issue ?? '').includes('CAPTION_NOT_ATTACHED'),
  }));

export type PublishResult = z.infer<typeof publishResponse>;

const quotaResponse = z.object({
  data: z.array(z.object({ quota_usage: z.number(), config: z.object({ quota_total: z.number() }).optional() })),
});

const statusResponse = z.object({
  status_code: z.enum(['IN_PROGRESS', 'FINISHED', 'ERROR', 'EXPIRED', 'PUBLISHED']),
  status: z.string().optional(),
});

export const listedPost = z.object({
  id: z.string(),
  caption: z.string().nullish(),
  media_type: z.string().optional(),
  timestamp: z.string().transform(Date.parse).pipe(z.number()),
});

export const pageOf = <T extends z.ZodType>(item: T) =>
  z.object({
    data: z.array(item),
    paging: z
      .object({ next: z.string().optional(), cursors: z.object({ after: z.string().optional() }).optional() })
      .optional(),
  });

const mediaPage = pageOf(listedPost);

export type ListedPost = z.infer<typeof listedPost>;
export type ContainerState = z.infer<typeof statusResponse>['status_code'];

/** `media_publish` returned neither an id nor a definite refusal, so the post may be live. */
export class UnknownOutcomeError extends BridgeError {
  constructor(readonly graphError: GraphError) {
    super('doubt', graphError.message, graphError.detail);
  }
}

const LIST_PAGE = 50;
export const MAX_LISTED_POSTS = 500;

/** The publishing API of one account. */
export class Instagram extends Graph {
  /** This call involves no post, so a refusal is always an error of the account. `since` may be up to a day ago. */
  async quota(since?: number): Promise<{ used: number; total: number }> {
    const parameters = { fields: 'quota_usage,config', ...(since && { since: String(Math.floor(since / SECOND)) }) };
    const { data } = await this.call('GET', `/${this.account.id}/content_publishing_limit`, quotaResponse, {
      parameters,
    }).catch((error: unknown) => {
      throw error instanceof GraphError && error.kind === 'permanent'
        ? toAccountError(error, this.account.name)
        : error;
    });
    return { used: data[0]?.quota_usage ?? 0, total: data[0]?.config?.quota_total ?? 50 };
  }

  /** Safe to repeat: a container that is never published is not visible to anyone. */
  createContainer(parameters: Record<string, string>): Promise<string> {
    return this.call('POST', `/${this.account.id}/media`, created, { parameters });
  }

  /** Returns undefined if the token may not read containers. Some valid tokens have that limit. */
  async container(
    id: string,
    isVideo = false,
  ): Promise<{ state: ContainerState; failure: () => GraphError } | undefined> {
    try {
      const response = await this.call('GET', `/${id}`, statusResponse, {
        parameters: { fields: 'status_code,status' },
      });
      const message = this.deps.telemetry.redactor.clean(response.status ?? response.status_code);
      const subcode = Number(/2207\d{3}/.exec(message)?.[0]) || undefined;
      return {
        state: response.status_code,
        failure: () => (isVideo ? classifyVideoFailure : classify)({ subcode, message }, tokenName(this.account.name)),
      };
    } catch (error) {
      if (error instanceof GraphError && (isUnknownObject(error.info) || isForbidden(error.info))) return undefined;
      throw error;
    }
  }

  /**
   * Throws an `UnknownOutcomeError` if the post may be live.
   * Any other error means that the post is certainly not live.
   */
  async publish({ containerId, deadline }: Pick<Intent, 'containerId' | 'deadline'>): Promise<PublishResult> {
    let mayHaveBeenSent = false;
    const onSend = () => {
      mayHaveBeenSent = true;
    };
    try {
      const parameters = { creation_id: containerId };
      return await this.call('POST', `/${this.account.id}/media_publish`, publishResponse, {
        parameters,
        deadline,
        onSend,
      });
    } catch (error) {
      if (error instanceof GraphError) throw isDefiniteRefusal(error.info) ? error : new UnknownOutcomeError(error);
      if (!mayHaveBeenSent) throw error;
      // The caller sees only an unknown outcome, so the cause and its stack are logged here.
      this.deps.telemetry.logError(error);
      const { kind, message, detail } = toBridgeError(error);
      const redacted = this.deps.telemetry.redactor.clean(message);
      throw new UnknownOutcomeError(new GraphError({ message: redacted }, kind, redacted, detail));
    }
  }

  /** The account's newest posts, newest first. */
  async newestPosts(count: number): Promise<ListedPost[]> {
    const posts: ListedPost[] = [];
    for await (const page of this.#listPosts({ limit: String(Math.min(count, LIST_PAGE)) }))
      if (posts.push(...page) >= count) break;
    return posts;
  }

  /** Every post from `since` on. Throws if the list is too long, because a partial list could hide a live post. */
  async postsSince(since: number, until?: number): Promise<ListedPost[]> {
    const posts: ListedPost[] = [];
    const pages = this.#listPosts({
      since: String(Math.floor(since / SECOND)),
      limit: String(LIST_PAGE),
      ...(until && { until: String(Math.ceil(until / SECOND)) }),
    });
    for await (const page of pages) {
      if (posts.length >= MAX_LISTED_POSTS)
        throw new BridgeError('transient', 'The account has too many recent posts to look through.');
      posts.push(...page);
      if (page.some(({ timestamp }) => timestamp < since)) break;
    }
    return posts;
  }

  async *#listPosts(query: Record<string, string>): AsyncGenerator<ListedPost[]> {
    let after: string | undefined;
    do {
      const parameters = { fields: 'id,caption,timestamp,media_type', ...query, ...(after && { after }) };
      const { data, paging } = await this.call('GET', `/${this.account.id}/media`, mediaPage, { parameters });
      yield data;
      after = data.length > 0 ? paging?.next && paging.cursors?.after : undefined;
    } while (after);
  }
}
