import * as z from 'zod';
import { BridgeError, isInternalError, messageOf } from '../../domain/errors.ts';
import { isBeforeDeadline } from '../../domain/job/privacy-check.ts';
import { tokenName } from '../../domain/settings/constants.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { CheckedClock } from '../../domain/time.ts';
import { MINUTE, SECOND } from '../../domain/time.ts';
import { parseJson, retryAfter } from '../http/http.ts';
import type { Secrets } from '../secrets.ts';
import { startCallLog } from '../telemetry/call-log.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { classify, GraphError, type GraphErrorInfo, isBadToken, isForbidden } from './errors.ts';
import { appSecretProof, type GraphCall, type GraphResponse, type Transport } from './transport.ts';

export interface GraphDeps {
  secrets: Secrets;
  clock: CheckedClock;
  telemetry: Telemetry;
}

const errorResponse = z.object({
  error: z.object({
    message: z.string().optional(),
    code: z.number().optional(),
    error_subcode: z.number().optional(),
    error_user_msg: z.string().optional(),
    fbtrace_id: z.string().optional(),
  }),
});

const usageHeader = z.record(z.string(), z.array(z.object({ estimated_time_to_regain_access: z.number().optional() })));

function blockedFor({ headers }: GraphResponse): number | undefined {
  const usage = usageHeader.safeParse(parseJson(headers['x-business-use-case-usage'] ?? '{}')).data ?? {};
  const minutes = Object.values(usage).flatMap((uses) => uses.map((use) => use.estimated_time_to_regain_access ?? 0));
  return Math.max(0, ...minutes) * MINUTE || undefined;
}

type Options = Partial<Pick<GraphCall, 'parameters' | 'deadline'>> & {
  unversioned?: boolean;
  /** A Page's token, to use in place of the account's. */
  token?: string | undefined;
  /** Called just before the request leaves. After that, Meta may have received it. */
  onSend?: () => void;
};

/** Calls the Graph API for one account. It signs and logs each call, classifies errors, and never repeats a write. */
export class Graph {
  constructor(
    protected readonly deps: GraphDeps,
    readonly account: Account,
    private readonly transport: Transport,
  ) {}

  /** Instagram Login is recognised by its host, or by the prefix of its tokens. */
  async usesInstagramLogin(): Promise<boolean> {
    const { host } = new URL(this.account.graphUrl);
    return host === 'graph.instagram.com' || (host !== 'graph.facebook.com' && (await this.token()).startsWith('IG'));
  }

  async token(): Promise<string> {
    const name = tokenName(this.account.name);
    const token = await this.deps.secrets.get(name);
    if (token) return token;
    this.deps.secrets.forget(name);
    throw new BridgeError('account', `There is no token for the account. Set ${name}.`, { badToken: true });
  }

  async call<T>(method: GraphCall['method'], path: string, schema: z.ZodType<T>, options: Options = {}): Promise<T> {
    if (options.token) return this.#send(method, path, schema, options.token, options);
    const token = await this.token();
    try {
      return await this.#send(method, path, schema, token, options);
    } catch (error) {
      if (!(error instanceof GraphError) || error.kind !== 'account') throw error;
      this.deps.secrets.forget(tokenName(this.account.name));
      this.deps.secrets.forget('META_APP_SECRET');
      // The token may have been replaced since it was cached. Only a read is repeated.
      const mayBeStale = method === 'GET' && (isBadToken(error.info) || isForbidden(error.info));
      const fresh = mayBeStale ? await this.token() : token;
      if (fresh === token) throw error;
      return this.#send(method, path, schema, fresh, options);
    }
  }

  async #send<T>(method: GraphCall['method'], path: string, schema: z.ZodType<T>, token: string, options: Options) {
    const { secrets, clock, telemetry } = this.deps;
    const { graphUrl, graphVersion, name } = this.account;
    const appSecret = (await this.usesInstagramLogin()) ? undefined : await secrets.get('META_APP_SECRET');
    const parameters = {
      ...options.parameters,
      ...(appSecret && { appsecret_proof: appSecretProof(token, appSecret) }),
    };

    if (options.deadline !== undefined) await clock.check();
    if (options.deadline !== undefined && !isBeforeDeadline(options.deadline, clock.now())) {
      throw new BridgeError('transient', 'The deadline for publishing passed before the request was sent.', {
        affectsOnlyThisPost: true,
      });
    }
    const logCall = startCallLog(this.deps, 'instagram', `${method} ${path}`);
    const failure = (info: GraphErrorInfo, traceId?: string) => {
      const message = telemetry.redactor.clean(info.message).slice(0, 300);
      const { status, code, subcode } = info;
      logCall('warn', { status, code, subcode, traceId, error: message });
      return classify({ ...info, message }, tokenName(name));
    };

    options.onSend?.();
    const response = await this.transport({
      method,
      origin: graphUrl,
      path: options.unversioned ? path : `/${graphVersion}${path}`,
      parameters,
      token,
      // A POST can be slow, because Meta downloads the image before it responds.
      timeout: (method === 'POST' ? 60 : 20) * SECOND,
      deadline: options.deadline,
    }).catch((error: unknown) => {
      if (isInternalError(error)) throw error;
      const noResponse = failure({ message: `no response (${messageOf(error)})` });
      // A relay error keeps its kind, so that a refusal stops the account. Meta may still have received the call.
      throw error instanceof BridgeError
        ? new GraphError(noResponse.info, error.kind, error.message, error.detail)
        : noResponse;
    });

    const { status, headers } = response;
    const json = parseJson(response.text);
    const parsed = status === 200 ? schema.safeParse(json) : undefined;
    if (parsed?.success) {
      logCall('info', { status, traceId: headers['x-fb-trace-id'] });
      return parsed.data;
    }
    const error = errorResponse.safeParse(json).data?.error;
    const message = [error?.message, error?.error_user_msg].filter(Boolean).join(' ');
    throw failure(
      {
        status,
        code: error?.code,
        subcode: error?.error_subcode || undefined,
        message: message || `a response that cannot be read (HTTP ${status})`,
        retryAfter: retryAfter(response, clock.now()) ?? blockedFor(response),
      },
      error?.fbtrace_id ?? headers['x-fb-trace-id'],
    );
  }
}
