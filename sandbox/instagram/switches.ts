import type { GraphErrorName } from './graph-errors.ts';
import type { Call, Container, LaterStatus, Phase } from './model.ts';

/** Scripts one `media_publish` call. A script is used only by a call that passes Instagram's own checks. */
export interface PublishScript {
  /**
   * `ok` (the default) and `noId` are 200; `spam` is 403 4/2207051, `fatal` 400 -1/2207085, `server` 500,
   * `notReady` 9007 and `unknownContainer` 24/2207008.
   */
  answer?: 'ok' | 'noId' | 'dropped' | GraphErrorName;
  /** Whether the call creates a post. By default it does so only if `answer` is `ok`. */
  posts?: boolean;
  /** The post goes live this long after the response. */
  delayMs?: number;
  /** The container's status after the call. The status is never PUBLISHED unless there is a post. */
  status?: LaterStatus;
  statusLagMs?: number;
  listLagMs?: number;
  dropCaption?: boolean;
}

/** One switch for each behaviour of Instagram that is unknown or varies. Each may be changed at any time. */
export interface Switches {
  repeatPublish: 'sameId' | 'error' | 'duplicate';
  /** Scripts for the next `media_publish` calls, one for each call. */
  publishQueue: PublishScript[];
  /** Provides the script when `publishQueue` is empty. */
  publishScript: ((container: Container) => PublishScript | undefined) | undefined;
  statusAfterPublish: LaterStatus;
  /** For this long, a published container still has the status FINISHED. */
  statusLagMs: number;
  listLagMs: number;
  dropCaption: boolean;
  processingMs: ((container: Container) => number) | undefined;
  /** If this returns true, an image fails with `fetchError`, and a video's container gets the status ERROR. */
  fetchFails: ((url: string, call: Call) => boolean) | undefined;
  /** The error for a picture that `fetchFails` names. Meta sometimes blames the format of a good JPEG. */
  fetchError: 'fetchFailed' | 'fetchTimeout' | 'imageFormat';
  /** Returns the subcode with which the processing of a well-formed video fails, such as 2207076. */
  videoRefused: ((bytes: Buffer) => number | undefined) | undefined;
  /**
   * Refuses a video whose frame rate, width, bit rate or sound is outside the documented limits. Meta is reported to
   * take such videos.
   */
  allVideoLimits: boolean;
  /**
   * The handles that cannot be collaborators: `collaborator` is 110/2207018, and `userNotVisible` is 210/2207066. The
   * other two errors are guesses for a login that cannot invite anyone.
   */
  refusedHandles: Record<string, 'collaborator' | 'userNotVisible' | 'invalid' | 'permission'>;
  /** The error for a Creator account's story. Meta's own is not known. */
  creatorStoryError: 'permission' | 'invalid';
  /** Captions are read back without their `@`, as for a user who is not an admin of the Page. */
  captionsLoseAtSigns: boolean;
  /** The account has no role on the Meta app, so every call fails with code 100. */
  noAppRole: boolean;
  /** The Meta app is in development mode, so a post's comments are counted and not listed. */
  developmentMode: boolean;
  /** For this long, a new comment is counted and not listed. */
  commentLagMs: number;
  /** An insights call that names one of these fails whole, with code 100. */
  refusedMetrics: string[];
  /**
   * Replaces the response to any call. In the `before` phase that prevents the call's effect. In `after` it does not.
   */
  fault: ((call: Call, phase: Phase) => GraphErrorName | 'dropped' | undefined) | undefined;
  latencyMs: ((call: Call, phase: Phase) => number) | undefined;
  /** `until` is in epoch milliseconds. */
  throttle: { code: 4 | 80002; until: number } | undefined;
  listUnreadable: boolean;
  containersUnreadable: boolean;
  /** The error for a container that cannot be read: `missing` is 100/33, and `permission` is code 10. */
  containerReadError: 'missing' | 'permission';
  mediaUnreadable: boolean;
  /** Require App Secret: every call to the Facebook host needs a proof made with this. */
  appSecret: string | undefined;
  /** `permission` is code 10 and `fatal` is -1/2207085. */
  deletion: 'allowed' | 'permission' | 'fatal';
  oldTokenSurvivesRefresh: boolean;
  quota: number;
  containerQuota: number;
  maxCarousel: number;
  minRatio: number;
  maxHashtags: number;
  progressiveRefused: boolean;
}

/** Where sources disagree, the default is the documented value, or else the value that is hardest for a client. */
export const defaultSwitches = (): Switches => ({
  repeatPublish: 'duplicate',
  publishQueue: [],
  publishScript: undefined,
  statusAfterPublish: 'PUBLISHED',
  statusLagMs: 0,
  listLagMs: 0,
  dropCaption: false,
  processingMs: undefined,
  fetchFails: undefined,
  fetchError: 'fetchFailed',
  videoRefused: undefined,
  allVideoLimits: true,
  refusedHandles: {},
  creatorStoryError: 'permission',
  captionsLoseAtSigns: true,
  noAppRole: false,
  developmentMode: false,
  commentLagMs: 0,
  refusedMetrics: [],
  fault: undefined,
  latencyMs: undefined,
  throttle: undefined,
  listUnreadable: false,
  containersUnreadable: false,
  containerReadError: 'missing',
  mediaUnreadable: false,
  appSecret: undefined,
  deletion: 'allowed',
  oldTokenSurvivesRefresh: false,
  quota: 50,
  containerQuota: 400,
  maxCarousel: 10,
  minRatio: 0.8,
  maxHashtags: 30,
  progressiveRefused: true,
});
