import type { PlainCode } from './language/reason.ts';

/** The bridge's own types for forum data, independent of Discourse's response formats. */

/** An event that a post announces. */
export interface PostEvent {
  name?: string | undefined;
  /** A date alone, a time without an offset in `timeZone`, or a time with an offset. */
  startsAt?: string | undefined;
  /** The forum makes up an end where the author gave none. */
  endsAt?: string | undefined;
  timeZone?: string | undefined;
  isAllDay?: boolean | undefined;
  /** Discourse's name for how the event repeats, such as `every_week`. */
  recurrence?: string | undefined;
  location?: string | undefined;
  picture?: { url: string; name?: string | undefined } | undefined;
}

/** A member's choice in a poll of two options, of which the first is the yes. */
export interface Vote {
  userId: number;
  username: string;
  isYes: boolean;
}

export interface Post {
  /** The votes in the post's first poll. */
  votes?: Vote[] | undefined;
  id: number;
  topicId: number;
  /** 1 for a topic's first post. */
  number: number;
  /** The number of the post that this one answers. */
  replyToNumber?: number | undefined;
  /** The post is deleted or hidden, or is a notice that the forum wrote. A whisper is not withdrawn. */
  isWithdrawn?: boolean;
  userId: number | undefined;
  username: string;
  name: string | undefined;
  createdAt: number;
  updatedAt: number;
  /** Such a post may have its mail's date, and then counts as updated when the mail arrived. */
  isFromEmail?: boolean | undefined;
  /** 1 until the post has a revision. */
  version: number;
  cooked: string;
  /** Whether `cooked` is the forum's translation of what the author wrote. */
  isLocalized?: boolean | undefined;
  /** The Markdown that the author typed. A topic's list of posts does not include it. */
  raw?: string | undefined;
  event?: PostEvent | undefined;
  /** With the reactions plugin, this includes every reaction that the forum counts as a like. */
  likes: number;
  trustLevel: number;
  staff: boolean;
  /** Why no rule may publish this post in its current state, such as "deleted" or "a whisper". */
  ineligibleReason: PlainCode | undefined;
}

export interface Tagged {
  /** The names that the forum shows. They may be translated. */
  tags: string[];
  /** Empty on an older forum, which shows only names. */
  tagIds: number[];
}

export interface Topic extends Tagged {
  id: number;
  title: string;
  /** The title as the forum shows it, which may be a translation. */
  htmlTitle?: string | undefined;
  categoryId: number | undefined;
  /** Why no rule may publish from this topic in its current state. */
  ineligibleReason: PlainCode | undefined;
}

/** The forum's title, logo and colours. */
export interface Site {
  title: string;
  logoUrl: string | undefined;
  /** The header's colours, as `#rrggbb`. */
  background: string | undefined;
  color: string | undefined;
  /** The forum's language as Discourse names it, such as zh_TW. */
  locale?: string | undefined;
}

export interface Category {
  id: number;
  slug: string;
  name: string;
  /** As `#rrggbb`. */
  color?: string | undefined;
  parentId: number | undefined;
  restricted: boolean;
  /** The forum leaves a muted category out of the bridge's topic lists, unless a list is asked for that category. */
  muted: boolean;
}
