import { createServer, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { z } from 'zod';
import { type Listening, listen } from '../../server/listen.ts';
import { type AuthGuard, type AwsResponse, accessDeniedResponse, actionOf } from './auth-guard.ts';

const GetParameterInput = z.object({ Name: z.string(), WithDecryption: z.boolean().optional() });
const GetParametersInput = z.object({
  Names: z.array(z.string()).min(1).max(10),
  WithDecryption: z.boolean().optional(),
});
const PutParameterInput = z.object({
  Name: z.string(),
  Value: z.string().min(1).max(4096),
  Type: z.string().optional(),
  Overwrite: z.boolean().optional(),
});

const jsonResponse = (body: object, status = 200): AwsResponse => ({
  status,
  headers: { 'content-type': 'application/x-amz-json-1.1' },
  body: JSON.stringify(body),
});

const failure = (type: string, message: string): AwsResponse => jsonResponse({ __type: type, message }, 400);

/** Starts a minimal SSM Parameter Store. A value that is set directly in `parameters` is a String at version 1. */
export function startSsm(guard: AuthGuard, parameters: Map<string, string>): Promise<Listening> {
  const written = new Map<string, { Type: string; Version: number }>();
  const metadataOf = (name: string) => written.get(name) ?? { Type: 'String', Version: 1 };

  function read(Name: string, decrypt = false): object {
    const metadata = metadataOf(Name);
    const isEncrypted = metadata.Type === 'SecureString' && !decrypt;
    return { Name, ...metadata, Value: isEncrypted ? 'AQICAHencrypted' : parameters.get(Name) };
  }

  function perform(action: string, body: unknown): AwsResponse {
    const record = (resource: string) => guard.record({ service: 'ssm', action, resource });
    if (action === 'GetParameter') {
      const { Name, WithDecryption } = GetParameterInput.parse(body);
      record(Name);
      if (!parameters.has(Name)) return failure('ParameterNotFound', `${Name} was not found.`);
      return jsonResponse({ Parameter: read(Name, WithDecryption) });
    }
    if (action === 'GetParameters') {
      const { Names, WithDecryption } = GetParametersInput.parse(body);
      for (const name of Names) record(name);
      return jsonResponse({
        Parameters: Names.filter((name) => parameters.has(name)).map((name) => read(name, WithDecryption)),
        InvalidParameters: Names.filter((name) => !parameters.has(name)),
      });
    }
    if (action === 'PutParameter') {
      const { Name, Value, Type = metadataOf(Name).Type, Overwrite } = PutParameterInput.parse(body);
      record(Name);
      if (parameters.has(Name) && !Overwrite) return failure('ParameterAlreadyExists', `${Name} already exists.`);
      const Version = parameters.has(Name) ? metadataOf(Name).Version + 1 : 1;
      parameters.set(Name, Value);
      written.set(Name, { Type, Version });
      return jsonResponse({ Version, Tier: 'Standard' });
    }
    record('');
    return failure('UnknownOperationException', `The embedded SSM has no ${action}.`);
  }

  async function handle(request: IncomingMessage): Promise<AwsResponse> {
    const body = await text(request);
    const denied = accessDeniedResponse(request, guard);
    if (denied) return denied;
    try {
      return perform(actionOf(request.headers), JSON.parse(body));
    } catch (error) {
      if (error instanceof z.ZodError) return failure('ValidationException', z.prettifyError(error));
      if (error instanceof SyntaxError) return failure('SerializationException', 'The body is not JSON.');
      throw error;
    }
  }

  return listen(
    createServer(async (request, response) => {
      const { status, headers, body } = await handle(request).catch((error: unknown) =>
        jsonResponse({ __type: 'InternalServerError', message: `The embedded SSM failed: ${error}` }, 500),
      );
      response.writeHead(status, headers).end(body);
    }),
  );
}
