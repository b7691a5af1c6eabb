import * as z from 'zod';
import { SettingsError } from '../../../domain/settings/settings-error.ts';
import type { ClientDeps } from '../../../services/deps.ts';
import { NotAccessible } from '../../../services/discourse/client.ts';
import { Forum } from '../../../services/discourse/forum.ts';
import { waitForRateLimit } from '../../../services/discourse/wait-for-rate-limit.ts';
import { header } from '../../../services/http/http.ts';
import { findMissingScopes } from '../doctor/api-key.ts';
import { StepRefusedError } from './step.ts';

const sessionResponse = z.object({
  current_user: z.object({ id: z.number(), username: z.string(), admin: z.boolean().optional() }),
});
const refusalResponse = z.object({
  success: z.unknown().optional(),
  message: z.string().optional(),
  errors: z.array(z.string()).optional().catch(undefined),
});

export type KeyOwner = z.infer<typeof sessionResponse>['current_user'];

/** The forum as one given key sees it. Each request waits out the forum's rate limit, because a person is waiting. */
export class ForumWithKey extends Forum {
  constructor(
    deps: ClientDeps,
    private readonly key: string,
    private readonly username?: string,
  ) {
    super({ ...deps, forumCache: {} });
    deps.telemetry.redactor.learn(key);
  }

  override async credentials(): Promise<Record<string, string>> {
    return { 'api-key': this.key, ...(this.username && { 'api-username': this.username }) };
  }

  override send(...request: Parameters<Forum['send']>): ReturnType<Forum['send']> {
    return waitForRateLimit(this.deps.clock, async () => {
      const response = await super.send(...request);
      if (response.status === 429) throw this.toError(request[1], response);
      return response;
    });
  }

  /** Returns undefined if the forum refuses the key. */
  async owner(): Promise<KeyOwner | undefined> {
    const path = '/session/current.json';
    const response = await this.send('GET', path, { headers: await this.credentials() });
    if (response.status === 403 && response.json !== undefined && !header(response, 'x-discourse-username')) return;
    return (await this.require(path, sessionResponse)).current_user;
  }

  async find<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const found = await this.get(path, schema, 'bridge');
    return found instanceof NotAccessible ? undefined : found;
  }

  /** Returns the response's JSON. Discourse reports some refusals with status 200 and `success: false`. */
  async write(method: 'POST' | 'PUT', path: string, fields: object = {}): Promise<unknown> {
    const headers = { ...(await this.credentials()), 'content-type': 'application/json' };
    const response = await this.send(method, path, { headers, body: JSON.stringify(fields) });
    const { success, message, errors } = refusalResponse.safeParse(response.json).data ?? {};
    if (response.status === 200 && success !== false) return response.json;
    if (![200, 400, 403, 404, 422].includes(response.status)) throw this.toError(path, response);
    const reason = this.deps.telemetry.redactor.clean(message ?? errors?.join(' ') ?? `HTTP ${response.status}`);
    throw new StepRefusedError(`The forum refused: "${reason.slice(0, 200)}"`);
  }
}

export interface ForumAdmin {
  forum: ForumWithKey;
  /** Undefined if the key acts as `system`, who is no person. */
  username: string | undefined;
}

export const adminKeysPage = (forumUrl: string): string => `${forumUrl}/admin/api/keys`;

/** Checks that the key is a global key of an admin. */
export async function signInAsAdmin(deps: ClientDeps, key: string): Promise<ForumAdmin> {
  const fix = `Make a key at ${adminKeysPage(deps.settings.forum.url)}, for the single user that is you, with the scope Global.`;
  // A key for all users works only with a username.
  for (const actAs of [undefined, 'system']) {
    const forum = new ForumWithKey(deps, key, actAs);
    const owner = await forum.owner();
    if (!owner) continue;
    if (!owner.admin) throw new SettingsError(`That key belongs to ${owner.username}, who is not an admin. ${fix}`);
    // Only a global key lacks no scope.
    if ((await findMissingScopes(forum, ['every scope']))?.length)
      throw new SettingsError(`That key is limited to some scopes. ${fix}`);
    return { forum, username: owner.id > 0 ? owner.username : undefined };
  }
  throw new SettingsError(`The forum refuses that key. It may be incomplete, revoked or limited. ${fix}`);
}
