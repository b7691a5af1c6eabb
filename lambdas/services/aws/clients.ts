import * as z from 'zod';
import { TIMEOUT_SECONDS } from '../../domain/settings/constants.ts';
import { SECOND } from '../../domain/time.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';

const MAX_REQUEST_TIMEOUT = 20 * SECOND;
/** The SDK tries a call up to four times. Those tries must end before the function does, so that the error is logged. */
const SHARE_OF_FUNCTION_TIMEOUT = 1 / 5;

/** Without `throwOnRequestTimeout` the SDK only warns, and a stuck call would run until the function times out. */
export const awsClientOptions = (requestTimeout = MAX_REQUEST_TIMEOUT) => ({
  requestHandler: { connectionTimeout: 3 * SECOND, requestTimeout, throwOnRequestTimeout: true },
});

export type AwsClientOptions = ReturnType<typeof awsClientOptions>;

export const functionClientOptions = (name: keyof typeof TIMEOUT_SECONDS): AwsClientOptions =>
  awsClientOptions(Math.min(MAX_REQUEST_TIMEOUT, TIMEOUT_SECONDS[name] * SECOND * SHARE_OF_FUNCTION_TIMEOUT));

export const S3_OPTIONS = {
  requestChecksumCalculation: 'WHEN_REQUIRED',
  responseChecksumValidation: 'WHEN_REQUIRED',
} as const;

const outcome = z.object({
  name: z.string().optional(),
  $metadata: z.object({ httpStatusCode: z.number().optional(), requestId: z.string().optional() }).optional(),
});

type Middleware = <Input, Result extends { output: unknown }>(
  next: (input: Input) => Promise<Result>,
  context: { commandName?: string },
) => (input: Input) => Promise<Result>;

interface Client {
  middlewareStack: { add(middleware: Middleware, options: { step: 'initialize' }): void };
}

/** Logs each call of an SDK client, without its request or response data. */
export function logCalls<C extends Client>(client: C, service: string, telemetry: Telemetry): C {
  const middleware: Middleware = (next, context) => async (input) => {
    const started = performance.now();
    const log = (result: unknown) => {
      const { name, $metadata } = outcome.safeParse(result).data ?? {};
      // Presigning also runs this middleware, but makes no request.
      if (!name && !$metadata?.requestId) return;
      const isExpected = !name || /ConditionalCheckFailed|ParameterNotFound/.test(name);
      telemetry.log(isExpected ? 'info' : 'warn', 'call', {
        service,
        endpoint: context.commandName?.replace(/Command$/, ''),
        status: $metadata?.httpStatusCode,
        code: name,
        traceId: $metadata?.requestId,
        durationMs: Math.round(performance.now() - started),
      });
    };
    try {
      const result = await next(input);
      log(result.output);
      return result;
    } catch (error) {
      log(error);
      throw error;
    }
  };
  client.middlewareStack.add(middleware, { step: 'initialize' });
  return client;
}
