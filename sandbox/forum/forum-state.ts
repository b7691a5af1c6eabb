import type { SandboxResponse } from '../http.ts';
import { MessageBus } from './message-bus.ts';
import { PostTable } from './post-table.ts';
import type {
  Category,
  ForumEvent,
  Group,
  Key,
  Notification,
  Post,
  Topic,
  Upload,
  User,
  UserField,
} from './records.ts';

/** Settings and conditions that differ between forums or over time. Each may be changed at any time. */
export class ForumSwitches {
  now: () => number = Date.now;
  /** May end in a subfolder. Set it before adding uploads, whose addresses are made from it. */
  baseUrl = 'https://forum.test';
  /** The origin of upload addresses, if it is not the forum's own. `handle` serves both origins. */
  cdnUrl: string | undefined;
  /** The origin of the S3 bucket. It serves uploads added with `onBucket`, and secure uploads after their redirect. */
  bucketUrl: string | undefined;
  title = 'Sandbox Forum';
  locale = 'en';
  logo: Upload | undefined;
  headerColours = { primary: '333333', background: 'ffffff' };
  /** What `before` means: A is a window of 50 ids, B1 and B2 are inclusive, and C is today's exclusive bound. */
  era: 'A' | 'B1' | 'B2' | 'C' = 'C';
  loginRequired = false;
  readOnly = false;
  allowNewRegistrations = true;
  /** The code that a new user must give. */
  inviteCode: string | undefined;
  /** Simulates heavy load: the forum ignores the key of a GET and responds as to an anonymous visitor. */
  stripKeys = false;
  /** /site.json lists no categories. /categories.json has pages of 20 parents, with five subcategories of each. */
  lazyLoadCategories = false;
  /** If false, only staff and the author can read a post's revisions. Others get 403. */
  editHistoryPublic = true;
  /** True since July 2026. Before that, `setTags` with `bulk` leaves no trace on the first post. */
  bulkTaggingMakesRevision = false;
  /** Without polls, a poll's markup stays text. */
  pollsEnabled = true;
  /** How polls differ from Discourse's own: a post with one is refused, or they are never public, or name no voters. */
  pollFault: 'refused' | 'anonymous' | 'no-voters' | undefined;
  /** The origin that Discourse takes for its own, behind a proxy that does not pass on the scheme or the host. */
  redirectOrigin: string | undefined;
  /** If false, a new topic's `external_id` is ignored. */
  storesExternalIds = true;
  /** Posts from the API wait in the review queue. */
  holdsPosts = false;
  /** Changes the Markdown of a post from the API before it is stored, as a plugin can. */
  rewriteRaw: ((raw: string) => string) | undefined;
  /** Fields that the JSON of a post lacks. */
  omittedPostFields: string[] = [];
  /** If false, `/private-posts.json` leaves out the messages to a group. */
  listsGroupMessages = true;
  /** Visitors get 403 for every profile, even for a user who does not exist. */
  hideProfiles = false;
  /** Which values of `whisper` and `no_bump` count as true. Older forums, such as 3.2, take only the string. */
  postFlags: 'string' | 'string-or-boolean' | 'ignored' = 'string';
  /** The groups that can write and read whispers, as admins then can too. A new Discourse forum has none. */
  whispersAllowedGroups = ['staff'];
  /** Files that are uploaded through the API are secure: only those who can see their post can fetch them. */
  secureUploads = false;
  /** Reads an uploaded picture, and rejects if it is not one. A simulation with stand-in pictures gives its own. */
  measureImage = async (bytes: Buffer): Promise<{ format: string; width: number; height: number }> => {
    const { default: sharp } = await import('sharp');
    return sharp(bytes).metadata();
  };
  /** Words that no post or title may hold, even from staff. A `*` stands for any letters. */
  blockedWords: string[] = [];
  /** For how long an API request to create a post gets the response of an identical earlier request. */
  requestMemoryMs = 120_000;
  /** Ids of posts that cannot be rendered. Each page of the feed or of a topic that holds such a post answers 500. */
  brokenPosts: number[] = [];
  /** Ids of topics whose pages answer 500. Their posts are still in the feed. */
  brokenTopics: number[] = [];
  /** The most posts that a topic returns for a list of ids. Discourse 3.x has no limit, and its own pages ask for 20. */
  maxPostsByIds: number | undefined;
  tagStyle: 'objects' | 'strings' = 'objects';
  /** Tags that only staff can see. */
  hiddenTags: string[] = [];
  /** Tags that everyone can see and only staff can use. */
  staffTags: string[] = [];
  /** If false, a new tag group ignores `tag_names`, as Discourse has announced for July 2026. */
  takesTagNames = true;
  /** If false, a tag group's `tags` takes only tags that exist, as in early 2026. */
  makesTagsWithoutId = true;
  /** Older forums hide `/filter.json` behind an experimental setting. */
  hasFilterPage = true;
  /** Filters that this version of Discourse does not know, and ignores. */
  ignoredFilters: string[] = [];
  detailed404 = false;
  anonymousCache = true;
  /** Requests a minute: for all admin keys together, for each user key, and for all other callers together. */
  rateLimit: number | undefined;
  busIntervalMs = 25_000;
  logRequests = true;
  onEvent: ((event: ForumEvent) => void) | undefined;
}

/** The forum's database. */
export class ForumState extends ForumSwitches {
  readonly categories: Category[] = [];
  /** By username in lower case. */
  readonly users = new Map<string, User>();
  /** By name in lower case. */
  readonly groups = new Map<string, Group>([
    ['admins', automaticGroup(1, 'admins')],
    ['moderators', { ...automaticGroup(2, 'moderators'), messageableBy: 'everyone', notificationLevel: 'tracking' }],
    ['staff', automaticGroup(3, 'staff')],
    ...[0, 1, 2, 3, 4].map((level): [string, Group] => [
      `trust_level_${level}`,
      automaticGroup(10 + level, `trust_level_${level}`),
    ]),
  ]);
  /** Oldest first. A notification replaces an earlier one with the same key. */
  readonly notifications = new Map<string, Notification>();
  lastNotificationId = 0;
  /** Responses to recent API requests that create a post, by the user and the parameters. Oldest first. */
  readonly recentResponses = new Map<string, { at: number; response: SandboxResponse }>();
  /** The times of each user's recent uploads, by user id. */
  readonly uploadTimes = new Map<number, number[]>();
  readonly userFields: UserField[] = [];
  readonly keys = new Map<string, Key>();
  /** By SHA-1. */
  readonly uploads = new Map<string, Upload>();
  /** By the tag's name. */
  readonly tagIds = new Map<string, number>();
  lastTagId = 0;
  /** Those made through the API. Their tags are also in `hiddenTags` or `staffTags`. */
  readonly tagGroups: { id: number; name: string; tagIds: number[]; permissions: Record<string, number> }[] = [];
  /** From a synonym's name to its target's name. */
  tagSynonyms = new Map<string, string>();
  /** From a tag's name to its translated name. */
  tagTranslations = new Map<string, string>();
  readonly topics = new Map<number, Topic>();
  readonly posts = new PostTable();
  readonly bus = new MessageBus();

  /** The subfolder, or an empty string. */
  get basePath(): string {
    return this.baseUrl.replace(/^\w+:\/\/[^/]+/, '');
  }

  post(id: number): Post {
    return this.posts.get(id) ?? missing(`post ${id}`);
  }

  topic(id: number): Topic {
    return this.topics.get(id) ?? missing(`topic ${id}`);
  }

  group(name: string): Group {
    return this.groups.get(name.toLowerCase()) ?? missing(`group ${name}`);
  }

  /** By id, slug or `parent/child`. */
  category(reference: CategoryReference): Category {
    if (typeof reference === 'object') return reference;
    return (
      this.categories.find((category) => category.id === reference || slugPath(category) === reference) ??
      this.categories.find((category) => category.slug === reference) ??
      missing(`category ${reference}`)
    );
  }

  /** Creates the tag on first use. */
  tagId(name: string): number {
    const id = this.tagIds.get(name) ?? ++this.lastTagId;
    this.tagIds.set(name, id);
    return id;
  }
}

export type CategoryReference = Category | number | string;

export function slugPath(category: Category): string {
  return category.parent ? `${slugPath(category.parent)}/${category.slug}` : category.slug;
}

function automaticGroup(id: number, name: string): Group {
  return {
    id,
    name,
    automatic: true,
    visibility: 'signed-in',
    membersVisibility: 'public',
    messageableBy: 'nobody',
    publicAdmission: false,
    notificationLevel: 'watching',
  };
}

function missing(what: string): never {
  throw new Error(`The sandbox forum has no ${what}. Add it first.`);
}
