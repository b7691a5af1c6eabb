import type { SandboxResponse } from '../http.ts';

interface ErrorDefinition {
  code: number;
  subcode?: number;
  message: string;
  status?: number;
  type?: string;
  transient?: boolean;
}

/** Meta's real messages are used where they are known, because they often mislead and clients must cope with that. */
const GRAPH_ERRORS = {
  invalid: { code: 100, message: 'Invalid parameter' },
  missing: { code: 100, subcode: 33, message: 'Authorization Error', type: 'GraphMethodException' },
  unsupported: { code: 100, message: 'Unsupported request', type: 'IGApiException' },
  unknownPath: { code: 2500, message: 'Unknown path components' },
  noToken: { code: 104, message: 'An access token is required to request this resource.' },
  unparseableToken: { code: 190, message: 'Invalid OAuth access token - Cannot parse access token' },
  deadToken: { code: 190, subcode: 467, message: 'Error validating access token' },
  proof: { code: 100, message: 'API calls require a valid appsecret_proof argument', type: 'GraphMethodException' },
  permission: { code: 10, message: '(#10) Application does not have permission for this action', status: 403 },
  capability: { code: 3, message: '(#3) Application does not have the capability to make this API call.' },
  notForPrivateReply: { code: 100, subcode: 2534025, message: 'The comment is invalid for a private reply' },
  // Meta's response to the 751st private reply is not known. This error is a guess.
  messagesThrottled: { code: 613, message: 'Calls to this api have exceeded the rate limit.' },
  server: { code: 2, message: 'An unexpected error has occurred.', status: 500, transient: true },
  fatal: { code: -1, subcode: 2207085, message: 'Fatal' },
  appThrottled: { code: 4, message: '(#4) Application request limit reached', transient: true },
  accountThrottled: { code: 80002, message: 'There have been too many calls to this account.', transient: true },
  spam: { code: 4, subcode: 2207051, message: 'Application request limit reached', status: 403 },
  restricted: { code: 25, subcode: 2207050, message: 'User access is restricted' },
  policyBlock: { code: 368, message: 'The action attempted has been deemed abusive or is otherwise disallowed' },
  quota: { code: 9, subcode: 2207042, message: 'User is performing too many actions' },
  // Meta's response to the 401st container is not known. This error is a guess.
  containerQuota: { code: 9, message: 'User is performing too many actions' },
  notReady: { code: 9007, subcode: 2207027, message: 'Media ID is not available' },
  unknownContainer: { code: 24, subcode: 2207008, message: 'The requested resource does not exist' },
  expired: { code: -2, subcode: 2207020, message: 'The media has expired' },
  creationFailed: { code: -1, subcode: 2207032, message: 'Fatal' },
  fetchFailed: { code: 9004, subcode: 2207052, message: 'Only photo or video can be accepted as media type.' },
  fetchTimeout: { code: -2, subcode: 2207003, message: 'Timeout' },
  mediaType: { code: 100, subcode: 2207023, message: 'Invalid parameter' },
  carouselSize: { code: 100, subcode: 2207028, message: 'Invalid parameter' },
  mentions: { code: 100, subcode: 2207040, message: 'Invalid parameter' },
  collaborator: { code: 110, subcode: 2207018, message: 'Invalid user id' },
  userNotVisible: { code: 210, subcode: 2207066, message: 'User not visible' },
  imageSize: { code: 36000, subcode: 2207004, message: 'The image size is too large.' },
  imageFormat: { code: 36001, subcode: 2207005, message: 'The image format is not supported.' },
  ratio: { code: 36003, subcode: 2207009, message: 'The aspect ratio is not supported.' },
  captionLength: { code: 36004, subcode: 2207010, message: 'The caption was too long.' },
} satisfies Record<string, ErrorDefinition>;

export type GraphErrorName = keyof typeof GRAPH_ERRORS;

export const graphJson = (body: unknown, status = 200, headers: Record<string, string> = {}): SandboxResponse => ({
  status,
  headers: { 'content-type': 'application/json; charset=UTF-8', ...headers },
  body: JSON.stringify(body),
});

interface ErrorDetails {
  detail?: string;
  subcode?: number;
  headers?: Record<string, string>;
}

export class SandboxGraphError extends Error {
  readonly response: SandboxResponse;

  constructor(name: GraphErrorName, { detail, subcode, headers }: ErrorDetails = {}) {
    super(name);
    const definition: ErrorDefinition = GRAPH_ERRORS[name];
    const forUser = (definition.subcode ?? 0) > 2207000;
    const error = {
      message: detail && !forUser ? `${definition.message}: ${detail}` : definition.message,
      type: definition.type ?? 'OAuthException',
      code: definition.code,
      error_subcode: subcode ?? definition.subcode,
      is_transient: definition.transient ?? false,
      // Meta translates these into the account's language, so no client may match on them.
      error_user_title: forUser ? 'Aktion nicht möglich' : undefined,
      error_user_msg: forUser ? `Das hat leider nicht geklappt. ${detail ?? ''}`.trim() : undefined,
      fbtrace_id: 'ASandboxTrace',
    };
    this.response = graphJson({ error }, definition.status ?? 400, headers);
  }
}

export const invalid = (detail: string): SandboxGraphError => new SandboxGraphError('invalid', { detail });
