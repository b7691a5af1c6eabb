import { BridgeError, type ErrorDetail, type ErrorKind } from '../../domain/errors.ts';
import type { PlainCode } from '../../domain/language/reason.ts';
import { HOUR, MINUTE } from '../../domain/time.ts';

/** Describes a failed call. Meta's messages are translated and often misleading, so classification uses the codes. */
export interface GraphErrorInfo {
  status?: number | undefined;
  code?: number | undefined;
  subcode?: number | undefined;
  /** Secrets are already redacted. */
  message: string;
  retryAfter?: number | undefined;
}

export class GraphError extends BridgeError {
  constructor(
    readonly info: GraphErrorInfo,
    kind: ErrorKind,
    message: string,
    detail: ErrorDetail,
  ) {
    super(kind, message, detail);
  }
}

/** The kind, the message for the admin, and what moderators read in its place. */
type Classification = [ErrorKind, string, PlainCode?];

const NOT_READY = 2207027;
const QUOTA_USED = 2207042;
const SPAM = 2207051;
const FETCH_FAILED: Classification = [
  'transient',
  'Instagram could not fetch the file from the bridge.',
  'instagramCannotFetch',
];
/** Meta also sends these codes for a passing failure, so the video gets a few tries. */
const VIDEO_REFUSED: Classification = [
  'transient',
  'Instagram could not process the video. Export it again as an MP4 with H.264 and AAC, and replace it in the post.',
  'instagramRefusesVideo',
];
const VIDEO_ATTEMPTS = 3;
const VIDEO_SUBCODES = [2207076, 2207082, 2207085];
const USER_REFUSED: Classification = ['permanent', 'The post names an Instagram account that cannot be tagged.'];
const CONTAINER_GONE: Classification = ['transient', 'Instagram no longer has the upload.', 'instagramFails'];

const BY_SUBCODE: Record<number, Classification> = {
  2207003: FETCH_FAILED,
  // The bridge draws every JPEG itself, so "unsupported format" means that Meta fetched something else.
  2207005: FETCH_FAILED,
  2207052: FETCH_FAILED,
  2207077: FETCH_FAILED,
  2207006: CONTAINER_GONE,
  2207008: CONTAINER_GONE,
  2207020: CONTAINER_GONE,
  [NOT_READY]: ['transient', 'Instagram is not ready to publish the upload.', 'instagramFails'],
  [QUOTA_USED]: ['quota', 'Instagram’s daily publishing quota is used up.', 'instagramLimits'],
  [SPAM]: [
    'account',
    'Instagram suspects spam and blocks the account for a while. Consider a longer minGap.',
    'stopBlocked',
  ],
  2207050: [
    'account',
    'Instagram has restricted the account. Sign in to its app and follow the steps there.',
    'stopRestricted',
  ],
  2207004: ['permanent', 'The picture is too large for Instagram.', 'instagramRefusesPicture'],
  2207009: ['permanent', 'Instagram does not accept the picture’s aspect ratio.', 'instagramRefusesPicture'],
  2207010: ['permanent', 'The caption is too long for Instagram.'],
  2207026: [
    'permanent',
    'Instagram does not accept the video. It needs H.264 or HEVC with AAC, 3 seconds to 15 minutes. In a carousel, the limit may be 60 seconds.',
    'instagramRefusesVideo',
  ],
  2207028: ['permanent', 'Instagram does not accept that many pictures in one post. Lower maxPhotos.'],
  2207040: ['permanent', 'The caption mentions over 20 accounts, which Instagram refuses.'],
  2207018: USER_REFUSED,
  2207066: USER_REFUSED,
  2207057: ['permanent', 'Instagram could not make a cover picture from the video.', 'instagramRefusesVideo'],
};

export const isBadToken = ({ code }: GraphErrorInfo): boolean => code === 190 || code === 102;
export const isForbidden = ({ code = 0 }: GraphErrorInfo): boolean =>
  code === 3 || code === 10 || (code >= 200 && code < 300);
/** The object does not exist, or this token may not see it. */
export const isUnknownObject = ({ code, subcode }: GraphErrorInfo): boolean => code === 100 && subcode === 33;
export const isUserRefused = ({ code, subcode = 0 }: GraphErrorInfo): boolean =>
  code === 110 || code === 210 || BY_SUBCODE[subcode] === USER_REFUSED;
const isNotReady = ({ subcode }: GraphErrorInfo): boolean => subcode === NOT_READY;
export const isFetchFailure = ({ subcode = 0 }: GraphErrorInfo): boolean => BY_SUBCODE[subcode] === FETCH_FAILED;
export const isContainerGone = ({ subcode = 0 }: GraphErrorInfo): boolean => BY_SUBCODE[subcode] === CONTAINER_GONE;

/** A refusal whose code does not say whether the post or the account is the cause. */
export const isAmbiguousRefusal = ({ kind, info }: GraphError): boolean =>
  !BY_SUBCODE[info.subcode ?? 0] && (kind === 'permanent' || isForbidden(info) || isUnknownObject(info));

const isThrottled = (info: GraphErrorInfo) =>
  info.status === 429 || ([4, 17, 32, 341, 613, 80001, 80002].includes(info.code ?? 0) && info.subcode !== SPAM);
const isBlocked = ({ code, subcode }: GraphErrorInfo) => code === 368 || subcode === SPAM;

function classificationOf(info: GraphErrorInfo, tokenName: string): Classification {
  const known = BY_SUBCODE[info.subcode ?? 0];
  if (known) return known;
  if (isBadToken(info))
    return ['account', `Instagram refuses the token. Make a new one and set ${tokenName}.`, 'stopToken'];
  if (isForbidden(info))
    return ['account', `The token in ${tokenName} lacks a permission: ${info.message}`, 'stopPermission'];
  if (isBlocked(info))
    return ['account', 'Instagram has blocked the account for a while, for breaking a policy.', 'stopBlocked'];
  if (isUnknownObject(info) || info.code === 12) {
    return ['account', `The token in ${tokenName} cannot see the account. Check the account’s id and graphUrl.`];
  }
  if (isThrottled(info)) return ['transient', 'Instagram is limiting the bridge’s calls.', 'instagramLimits'];
  if (info.code === 9)
    return ['quota', `One of Instagram’s daily limits is reached: ${info.message}`, 'instagramLimits'];
  if (info.code === 100 && /appsecret/.test(info.message)) {
    return ['account', 'The Meta app requires proof of its secret. Set META_APP_SECRET to that app’s secret.'];
  }
  if ([100, 110, 352, 36000, 36001, 36003, 36004].includes(info.code ?? 0)) {
    return ['permanent', `Instagram refused the post: ${info.message}`];
  }
  return ['transient', `Instagram failed: ${info.message}`, 'instagramFails'];
}

export const classify = (info: GraphErrorInfo, tokenName: string): GraphError =>
  toGraphError(info, classificationOf(info, tokenName));

/** Classifies the failure in the status of a video's container. */
export const classifyVideoFailure = (info: GraphErrorInfo, tokenName: string): GraphError =>
  VIDEO_SUBCODES.includes(info.subcode ?? 0)
    ? toGraphError(info, VIDEO_REFUSED, VIDEO_ATTEMPTS)
    : classify(info, tokenName);

export const APP_ROLE_FIX =
  'In the Meta app’s roles, add the account as an Instagram tester, and accept the invitation on Instagram.';

/** For a refusal of a call that involves no post. Meta uses the same code for it as for a bad post. */
export function toAccountError({ info }: GraphError, accountName: string): GraphError {
  const fix = `Check that accounts.${accountName}.id is the Instagram account’s id and not its Facebook Page’s, and that the account has a role on the Meta app.`;
  return toGraphError(info, [
    'account',
    `Instagram refuses the account’s calls. ${fix} Instagram said: ${info.message}`,
  ]);
}

function toGraphError(info: GraphErrorInfo, [kind, text, code]: Classification, maxAttempts?: number): GraphError {
  const numbers = [info.code, info.subcode].filter(Boolean).join('/');
  const minWait = isBlocked(info) ? HOUR : isThrottled(info) ? 2 * MINUTE : undefined;
  return new GraphError(info, kind, numbers ? `${text.replace(/\.$/, '')} (Meta ${numbers}).` : text, {
    badToken: isBadToken(info),
    retryAfter: info.retryAfter ?? minWait,
    maxAttempts,
    reason: code && { code },
  });
}

/** Whether Meta turned a call away at its door, so that the same call may work later. */
export const isTurnedAway = (info: GraphErrorInfo): boolean => isBadToken(info) || isThrottled(info);

/** Whether Meta refused a comment or a message itself, or the permission for it. */
export const isWriteRefused = (info: GraphErrorInfo): boolean =>
  (info.status ?? 500) < 500 && (isForbidden(info) || isBlocked(info) || [25, 100, 2500].includes(info.code ?? 0));

/** `media_publish` can return an error although the post went live. Only these three errors prove that it did not. */
export const isDefiniteRefusal = (info: GraphErrorInfo): boolean =>
  (info.status ?? 500) < 500 && (isNotReady(info) || info.subcode === QUOTA_USED || isBadToken(info));
