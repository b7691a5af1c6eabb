import type { LambdaFunctionURLEvent, LambdaFunctionURLResult } from 'aws-lambda';
import type { Route } from './exchange.ts';

/** A route as the handler of a Lambda Function URL. */
export const functionUrl =
  (route: Route) =>
  async (event: LambdaFunctionURLEvent): Promise<LambdaFunctionURLResult> => {
    const { status, type, body } = await route({
      method: event.requestContext.http.method,
      path: event.rawPath,
      query: new URLSearchParams(event.rawQueryString),
      headers: event.headers,
      body: Buffer.from(event.body ?? '', event.isBase64Encoded ? 'base64' : 'utf8'),
    });
    return { statusCode: status, headers: { 'content-type': type, 'x-content-type-options': 'nosniff' }, body };
  };
