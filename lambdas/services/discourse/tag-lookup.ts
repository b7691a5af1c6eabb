import type { KnownTag } from '../../domain/rules/known-names.ts';
import { NotAccessible, type Reader } from './client.ts';
import type { Forum } from './forum.ts';
import { type TopicList, topicListResponse } from './responses.ts';

const REMEMBERED_TOPICS = 3;
/** Discourse allows five tags on a topic by default. */
const MAX_CANDIDATES = 5;

/** Finds tags by reading their lists. A list names its tag, and a synonym's list redirects to that of its target. */
export class TagLookup {
  readonly #pages = new Map<string, TopicList | NotAccessible>();

  constructor(
    private readonly forum: Forum,
    private readonly reader: Reader,
  ) {}

  /** Each list is requested once, so a sweep can use the page that the lookup has read. */
  async firstPage(address: string): Promise<TopicList | NotAccessible> {
    const page =
      this.#pages.get(address) ??
      (await this.forum.get(`/tag/${address}.json?order=created&page=0`, topicListResponse, this.reader));
    this.#pages.set(address, page);
    return page;
  }

  async find(address: string): Promise<KnownTag | undefined> {
    const page = await this.firstPage(address);
    if (page instanceof NotAccessible || !page.tag) return undefined;
    return { ...page.tag, address, topicIds: page.topics.slice(0, REMEMBERED_TOPICS).map(({ id }) => id) };
  }

  async findByName(name: string): Promise<KnownTag | undefined> {
    const found = await this.find(encodeURIComponent(name));
    // A newer forum reads a name of digits as an id, which belongs to another tag.
    return found && String(found.id) === name && found.name !== name ? undefined : found;
  }

  /** Finds a tag again after a rename. If it has become a synonym, the result is its target. */
  async follow(known: KnownTag): Promise<KnownTag | undefined> {
    const atAddress = await this.find(known.address);
    if (atAddress?.id === known.id) return atAddress;
    return (await this.#findById(known)) ?? (await this.#findOnTopics(known)) ?? atAddress;
  }

  async #findById({ id }: KnownTag): Promise<KnownTag | undefined> {
    const found = await this.find(String(id));
    // An older forum reads the digits as a name.
    if (!found || (found.id !== id && found.name === String(id))) return undefined;
    // A list within a category needs a slug before the id. The forum ignores what the slug says.
    return { ...found, address: `${found.id}-tag/${found.id}` };
  }

  async #findOnTopics({ id, topicIds }: KnownTag): Promise<KnownTag | undefined> {
    const tried = new Set<string>();
    for (const topicId of topicIds) {
      const topic = await this.forum.topic(topicId, this.reader);
      if (topic instanceof NotAccessible) continue;
      // A forum that shows the ids of tags would have found the tag by its id.
      if (topic.tagIds.length > 0) return undefined;
      for (const name of topic.tags) {
        if (tried.add(name).size > MAX_CANDIDATES) return undefined;
        const found = await this.findByName(name);
        if (found?.id === id) return found;
      }
    }
    return undefined;
  }
}
