import { createHmac } from 'node:crypto';
import { type Http, header, readBytes } from '../http/http.ts';

export interface GraphCall {
  method: 'GET' | 'POST' | 'DELETE';
  /** The account's `graphUrl`. */
  origin: string;
  /** Includes the API version, if the endpoint has one. */
  path: string;
  parameters: Record<string, string>;
  token: string;
  timeout: number;
  /** The call must not begin after this time. */
  deadline?: number | undefined;
}

export interface GraphResponse {
  status: number;
  headers: Record<string, string | undefined>;
  text: string;
}

/** Sends one call to Meta, with no retry. If it throws, the call may or may not have arrived. */
export type Transport = (call: GraphCall) => Promise<GraphResponse>;

const KEPT_HEADERS = ['retry-after', 'x-business-use-case-usage', 'x-fb-trace-id'];

export const appSecretProof = (token: string, appSecret: string): string =>
  createHmac('sha256', appSecret).update(token).digest('hex');

export function directTransport(http: Http): Transport {
  return async ({ method, origin, path, parameters, token, timeout }) => {
    const form = new URLSearchParams(parameters).toString();
    const hasBody = method === 'POST';
    const response = await http({
      method,
      url: origin + path + (hasBody || !form ? '' : `?${form}`),
      headers: {
        authorization: `Bearer ${token}`,
        ...(hasBody && { 'content-type': 'application/x-www-form-urlencoded' }),
      },
      body: hasBody ? form : undefined,
      timeout,
    });
    const text = (await readBytes(response, 2 ** 21, 'Instagram’s response')).toString();
    const headers = Object.fromEntries(KEPT_HEADERS.map((name) => [name, header(response, name)]));
    return { status: response.status, headers, text };
  };
}
