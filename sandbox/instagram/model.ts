/** graph.facebook.com or graph.instagram.com. */
export type Host = 'facebook' | 'instagram';
export type MediaType = 'IMAGE' | 'CAROUSEL_ALBUM' | 'VIDEO';

export const DAY_MS = 86_400_000;

export interface InstagramAccount {
  id: string;
  username: string;
  /** Permission names as Meta spells them. */
  permissions: string[];
  /** Makes every write fail: `restricted` with 25/2207050, `spam` with 4/2207051 and `policyBlock` with 368. */
  restriction?: 'restricted' | 'spam' | 'policyBlock' | undefined;
  /** Oldest first. */
  posts: InstagramPost[];
  /** Oldest first. The account's list of media never shows them. */
  stories: InstagramPost[];
  /** A Creator account cannot post stories. */
  isCreator?: boolean;
  /** Default: none. */
  followers?: number;
  containersCreatedAt: number[];
  /** Oldest first. */
  privateReplies: PrivateReply[];
}

export interface Token {
  accountIds: Set<string>;
  issuedAt: number;
  expiresAt: number;
  /** If set, the token is refused with error 190 and this subcode. */
  killed?: number;
  isPageToken?: boolean;
}

export interface InstagramSlide {
  kind: 'image' | 'video';
  bytes: Buffer;
  width: number;
  height: number;
  alt: string | undefined;
  sourceUrl: string;
  /** The picture from a reel's `cover_url`. */
  cover?: InstagramSlide | undefined;
}

export interface InstagramComment {
  id: string;
  text: string;
  from: { id: string; username: string };
  timestamp: number;
  /** For a reply: the top-level comment. */
  parentId?: string | undefined;
  hidden?: boolean;
}

export interface PrivateReply {
  mediaId: string;
  commentId: string;
  to: InstagramComment['from'];
  text: string;
  timestamp: number;
}

/** How the Meta app signs in. The first is for graph.instagram.com, and the others for graph.facebook.com. */
export type Login = 'instagram' | 'facebook' | 'unified';

export interface InstagramPost {
  id: string;
  accountId: string;
  /** Undefined for a post made by hand. */
  containerId: string | undefined;
  caption: string | undefined;
  type: MediaType;
  /** Epoch milliseconds. */
  timestamp: number;
  slides: InstagramSlide[];
  /** The container's parameters as they were sent, such as `location_id` and `collaborators`. */
  parameters: Record<string, string>;
  shortcode: string;
  permalink: string;
  /** Oldest first, with the replies among them. */
  comments: InstagramComment[];
  insights: Record<string, number>;
  deleted: boolean;
  /** Overrides the `listLagMs` switch for this post. */
  listLagMs?: number | undefined;
}

/** With `unreadable`, reading the container fails with the `containerReadError` switch’s error. */
export type LaterStatus = 'PUBLISHED' | 'FINISHED' | 'ERROR' | 'unreadable';

export interface Container {
  id: string;
  accountId: string;
  type: MediaType;
  isChild: boolean;
  slides: InstagramSlide[];
  parameters: Record<string, string>;
  createdAt: number;
  readyAt: number;
  /** True while its video is being downloaded. */
  fetching: boolean;
  /** The subcode with which processing failed. */
  failure?: number;
  /** Reserved by the first publish call, whether or not that call posts. */
  mediaId?: string;
  later?: { status: LaterStatus; from: number };
}

export type CrawlerDownload = (
  url: string,
) => Promise<{ status: number; contentType: string | undefined; bytes: Buffer }>;

/** Rejects if the bytes are not a picture. */
export type Inspect = (
  bytes: Buffer,
) => Promise<{ format: string; width: number; height: number; progressive: boolean }>;

export interface InspectedVideo {
  isIndexFirst: boolean;
  hasEditList: boolean;
  seconds: number;
  picture: { codec: string | null; width: number; height: number; frameRate: number; bitrate: number } | undefined;
  sound: { codec: string | null; channels: number; sampleRate: number } | undefined;
}

/** Rejects if the bytes are not an MP4 or MOV file. */
export type InspectVideo = (bytes: Buffer) => Promise<InspectedVideo>;

/** A Graph call as hooks and the log see it. */
export interface Call {
  method: string;
  /** Without the version or the query. */
  path: string;
  version: string | undefined;
  /** Query and body together, without tokens and proofs. */
  parameters: Record<string, string>;
  at: number;
}

/** Before or after the call has had its effect. */
export type Phase = 'before' | 'after';

export const isStory = ({ parameters }: Pick<Container, 'parameters'>): boolean => parameters.media_type === 'STORIES';

export const hasExpired = (post: InstagramPost, now: number): boolean =>
  isStory(post) && now >= post.timestamp + DAY_MS;
