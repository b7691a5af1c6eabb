import type * as z from 'zod';
import type { Post, Site } from '../../domain/forum.ts';
import { loadWording, toLanguageTag } from '../../domain/language/load-wording.ts';
import type { Wording } from '../../domain/language/reason.ts';
import { Categories } from '../../domain/rules/categories.ts';
import type { KnownNamesState } from '../../domain/rules/known-names.ts';
import { KnownNames, selectedCategoriesOf } from '../../domain/rules/known-names.ts';
import { MINUTE } from '../../domain/time.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { type CategoryCache, CategoryLoader } from './category-loader.ts';
import { BadResponseError, ForumClient, type ForumDeps, NotAccessible, type Reader } from './client.ts';
import {
  basicInfoResponse,
  type FeedRow,
  type FullTopic,
  feedResponse,
  postResponse,
  type TopicList,
  topicListResponse,
  topicResponse,
} from './responses.ts';

/** Data about the forum that a warm function keeps between invocations. */
export interface ForumCache {
  botUser?: { value: { id: number; username: string; admin?: boolean | undefined }; at: number };
  /** When this function last read the bot's messages. */
  inboxReadAt?: number;
  categories?: CategoryCache;
  hasPolled?: boolean;
  hasPolls?: { value: boolean; at: number };
  /** When this function last read the votes in the open polls. */
  votesReadAt?: number;
  site?: { value: Site; at: number };
  /** How many more forum requests webhook events may cause before `until`. */
  webhookBudget?: { left: number; until: number } | undefined;
}

const CACHE_TTL = 15 * MINUTE;

/** `fa` is the same language as `fa_IR`, but `zh_CN` is not the same as `zh_TW`. */
function isSameLanguage(a: string, b: string): boolean {
  const [first, second] = [`${toLanguageTag(a)}-`, `${toLanguageTag(b)}-`];
  return first.startsWith(second) || second.startsWith(first);
}

/** The forum's posts, topics and categories. */
export class Forum extends ForumClient {
  readonly #cache: ForumCache;
  readonly #categories: CategoryLoader;

  readonly #ledger: Ledger | undefined;
  #knownNames: Promise<KnownNamesState> | undefined;

  constructor(deps: ForumDeps & { forumCache: ForumCache; ledger?: Ledger }, beforeRequest?: () => void) {
    super(deps, beforeRequest);
    this.#cache = deps.forumCache;
    this.#ledger = deps.ledger;
    this.#cache.categories ??= {};
    this.#categories = new CategoryLoader(this, this.#cache.categories);
  }

  /** Up to 50 rows, newest first. What `before` means depends on the forum's version: see feed.ts. */
  feed(before?: number): Promise<FeedRow[]> {
    return this.require(before === undefined ? '/posts.json' : `/posts.json?before=${before}`, feedResponse);
  }

  post(id: number, reader: Reader): Promise<Post | NotAccessible> {
    return this.#getById(`/posts/${id}.json`, id, postResponse, reader);
  }

  topic(id: number, reader: Reader): Promise<FullTopic | NotAccessible> {
    return this.#getById(`/t/${id}.json`, id, topicResponse, reader);
  }

  async #getById<T extends { id: number }>(
    path: string,
    id: number,
    schema: z.ZodType<T>,
    reader: Reader,
  ): Promise<T | NotAccessible> {
    const found = await this.get(path, schema, reader);
    if (found instanceof NotAccessible || found.id === id) return found;
    throw new BadResponseError('transient', `The forum’s response to ${path} has the wrong id ${found.id}.`);
  }

  /** Newest first, from page 0. `list` is a list's path, such as `/latest`. */
  topics(list: string, page: number): Promise<TopicList | NotAccessible> {
    return this.get(`${list}.json?order=created&page=${page}`, topicListResponse, 'bridge');
  }

  /** A page of the topics that match a query in the language of Discourse's filter page. */
  filterTopics(query: string, page: number): Promise<TopicList | NotAccessible> {
    return this.get(`/filter.json?q=${encodeURIComponent(query)}&page=${page}`, topicListResponse, 'bridge');
  }

  /**
   * Without an argument, every category. With a post's category, the result is only certain to hold that category and
   * those that the settings name. That saves many requests on a forum that loads categories lazily.
   */
  categories(...including: [] | [categoryId: number | undefined]): Promise<Categories> {
    return including.length === 0 ? this.#followRenames(this.#categories.all()) : this.categoriesIncluding(including);
  }

  /** At least the categories that the settings name and those with these ids, each with its ancestors. */
  categoriesIncluding(ids: (number | undefined)[]): Promise<Categories> {
    return this.#followRenames(this.#categories.including(ids.filter((id) => id !== undefined)));
  }

  refreshCategories(): Promise<void> {
    return this.#categories.refresh();
  }

  /** The ledger is read only if the forum lacks a name of the rules. In that case the list has every category. */
  async #followRenames(loading: Promise<Categories>): Promise<Categories> {
    const categories = await loading;
    const missing = selectedCategoriesOf(this.deps.settings.accounts).filter(({ name }) => !categories.find(name));
    if (missing.length === 0 || !this.#ledger) return categories;
    this.#knownNames ??= this.#ledger.knownNames.state();
    const known = new KnownNames((await this.#knownNames).names);
    return new Categories(categories.all, new Map(missing.map((each) => [each.name, known.idsOf(each).at(-1)])));
  }

  /** The words that moderators and followers read. `locale` is the language of one member, if that is known. */
  async wording(locale?: string): Promise<Wording> {
    const { language, messages } = this.deps.settings;
    if (locale && !messages) return loadWording(locale);
    const own = language ?? (await this.site()).locale ?? 'en';
    // The admin's messages are in the bridge's language, so a member who reads another language does not get them.
    return loadWording(locale ?? own, isSameLanguage(locale ?? own, own) ? messages : undefined);
  }

  /** The forum's title, logo and colours. These are public even on a forum that requires login. */
  async site(): Promise<Site> {
    const at = this.deps.clock.now();
    if (this.#cache.site && at - this.#cache.site.at < CACHE_TTL) return this.#cache.site.value;
    const response = await this.get('/site/basic-info.json', basicInfoResponse, 'anonymous');
    const info = response instanceof NotAccessible ? undefined : response;
    const value = {
      title: info?.title || new URL(this.url).host,
      logoUrl: info?.logo_url ? URL.parse(info.logo_url, this.url)?.href : undefined,
      background: info?.header_background_color,
      color: info?.header_primary_color,
      locale: info?.locale,
    };
    this.#cache.site = { value, at };
    return value;
  }
}
