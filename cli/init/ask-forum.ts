import { BridgeError } from '../../lambdas/domain/errors.ts';
import type { Category } from '../../lambdas/domain/forum.ts';
import type { Categories } from '../../lambdas/domain/rules/categories.ts';
import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { categoryName, forumAddress, tagName } from '../../lambdas/domain/settings/values.ts';
import { SECOND } from '../../lambdas/domain/time.ts';
import type { ForumAdmin } from '../../lambdas/features/operate/forum-setup/forum-admin.ts';
import { BadResponseError, NotAccessible } from '../../lambdas/services/discourse/client.ts';
import { Forum } from '../../lambdas/services/discourse/forum.ts';
import { feedResponse } from '../../lambdas/services/discourse/responses.ts';
import { waitForRateLimit } from '../../lambdas/services/discourse/wait-for-rate-limit.ts';
import type { Environment } from '../../server/environment-secret-store.ts';
import { askAdminKey } from '../ask-admin-key.ts';
import type { Choice, Prompter } from '../prompts.ts';
import { createInitDeps } from './init-deps.ts';
import { parseInput, readFlagOrAsk, splitList } from './read-input.ts';

export interface ForumFlags {
  forum?: string;
  apiUsername?: string;
  categories?: string;
  tag?: string;
  allowPrivate?: boolean;
}

export interface FoundForum {
  url: string;
  forumCategories: Categories;
  loginRequired: boolean;
  hasKey: boolean;
  /** Set if the forum could be read only with an admin's key. */
  admin: ForumAdmin | undefined;
  /** A client that reads the forum as the bridge would with this rule. */
  open(rule: RuleChoice): Forum;
}

export interface RuleChoice {
  categories: string[];
  tags: string[];
  allowPrivate: boolean;
}

const ANY_CATEGORY = '*';
/** A key or token that was pasted by mistake must not become a public tag. */
const shortTagName = tagName.refine((name) => name.length <= 60, 'is too long for a tag');
const TOPICS = [
  { value: 'tagged', label: 'Those that staff choose with a tag' },
  { value: 'all', label: 'Every new topic' },
];

/** Listing thousands of categories can reach the forum's rate limit. Each try continues where the last one stopped. */
function listCategories({ tell, progress }: Prompter, forum: Forum): Promise<Categories> {
  const onWait = (ms: number) => tell(`The forum is limiting requests. Waiting ${Math.ceil(ms / SECOND)} seconds.`);
  return progress('Reading the categories', () => waitForRateLimit(forum.deps.clock, () => forum.categories(), onWait));
}

const noForumAt = (url: string) =>
  new SettingsError(`No Discourse forum answers at ${url}. Copy the address of its home page from your browser.`);

async function inspectForum(
  prompter: Prompter,
  url: string,
  flags: ForumFlags,
  environment: Environment,
): Promise<FoundForum> {
  let admin: ForumAdmin | undefined;
  const createDeps = (rule?: object) =>
    createInitDeps({ forum: { url, apiUsername: flags.apiUsername }, rule }, environment);
  const open = (choice?: RuleChoice): Forum =>
    admin?.forum ??
    new Forum(createDeps(choice?.allowPrivate ? { categories: choice.categories, allowPrivate: true } : undefined));
  const hasKey = await open().hasKey();
  const feed = await prompter.progress('Looking for the forum', () =>
    open().get('/posts.json', feedResponse, 'anonymous'),
  );
  const loginRequired = feed instanceof NotAccessible && feed.loginRequired;
  if (feed instanceof NotAccessible && !loginRequired) throw noForumAt(url);
  if (loginRequired && !hasKey) {
    prompter.tell('The forum requires login, so its categories can be read only with a key.');
    admin = await askAdminKey(prompter, createDeps(), environment);
    if (!admin && prompter.ask) throw new SettingsError('Without a key, init cannot go on with this forum.');
  }
  return { url, forumCategories: await listCategories(prompter, open()), loginRequired, hasKey, admin, open };
}

export function askForum(prompter: Prompter, flags: ForumFlags, environment: Environment): Promise<FoundForum> {
  return readFlagOrAsk(prompter, {
    flag: '--forum',
    given: flags.forum,
    prompt: (ask) => ask.text('Your forum’s address, such as https://forum.example.com'),
    async read(answer) {
      if (!answer) throw new SettingsError('Give the forum’s address, such as https://forum.example.com.');
      // Only input with a dot is treated as a host name. A pasted secret has no dot, and must not be sent to DNS.
      const lacksScheme = /^[\w-]+\.[^/]+(?:\/|$)/.test(answer);
      const url = parseInput(forumAddress, lacksScheme ? `https://${answer}` : answer);
      return inspectForum(prompter, url, flags, environment).catch((error: unknown) => {
        const canAskAgain = error instanceof BridgeError && flags.forum === undefined;
        if (!canAskAgain) throw error;
        if (error instanceof BadResponseError && !error.isBlocked) throw noForumAt(url);
        if (lacksScheme && /wrong version number|ECONNREFUSED/.test(error.message))
          throw new SettingsError(
            `Nothing answers at ${url}. If the forum has no HTTPS, start its address with http://.`,
          );
        throw new SettingsError(error.message.replace(' Check forum.url.', ' Try that address.'));
      });
    },
  });
}

function categoryChoices({ forumCategories, loginRequired }: FoundForum): Choice[] {
  const choices = forumCategories.all.map((category) => {
    const names = forumCategories.lineage(category.id).map(({ name }) => name);
    const label = `${names.join(' > ')}${forumCategories.isRestricted(category.id) ? ' (restricted)' : ''}`;
    return { value: nameInSettings(forumCategories, category), label };
  });
  choices.sort((a, b) => a.label.localeCompare(b.label, undefined, { numeric: true }));
  return loginRequired ? choices : [...choices, { value: ANY_CATEGORY, label: 'Any public category' }];
}

function askCategories(prompter: Prompter, flags: ForumFlags, forum: FoundForum): Promise<Category[]> {
  const { forumCategories, loginRequired } = forum;
  return readFlagOrAsk(prompter, {
    flag: '--categories',
    given: flags.categories,
    async prompt(ask) {
      const question = 'Publish from which categories? Mark each with Tab, then press Enter.';
      const chosen = await ask.chooseSeveral(question, categoryChoices(forum));
      return chosen.includes(ANY_CATEGORY) ? '' : chosen.join();
    },
    read(answer) {
      const names = splitList(answer).map((each) => parseInput(categoryName, each));
      if (loginRequired && names.length === 0)
        throw new SettingsError('The forum requires login, so name each category.');
      return names.map((name) => {
        const category = forumCategories.find(name);
        if (category) return category;
        throw new SettingsError(forumCategories.problem(name));
      });
    },
  });
}

async function confirmPrivate(prompter: Prompter, flags: ForumFlags, categories: Category[]): Promise<void> {
  const notPublic = `Visitors cannot read ${categories.map(({ name }) => name).join(' or ')}.`;
  if (flags.allowPrivate || (await prompter.ask?.confirm(`${notPublic} Publish from there anyway?`))) return;
  throw new SettingsError(`${notPublic} Choose public categories, or add --allow-private. Nothing was written.`);
}

async function askTags(
  prompter: Prompter,
  flags: ForumFlags,
  { isRequired }: { isRequired: boolean },
): Promise<string[]> {
  const offersChoice = flags.tag === undefined && !isRequired;
  if (offersChoice && (await prompter.ask?.choose('Which topics there?', TOPICS)) === 'all') return [];
  return readFlagOrAsk(prompter, {
    flag: '--tag',
    given: flags.tag,
    prompt: (ask) => ask.text('The tag with which staff choose a topic', 'instagram'),
    read(answer) {
      if (!answer && isRequired) throw new SettingsError('A tag is needed where no categories are named.');
      return splitList(answer).map((each) => parseInput(shortTagName, each));
    },
  });
}

/** A category without a slug is written as its id. */
function nameInSettings(categories: Categories, { id }: Category): string {
  const path = categories.path(id);
  return path && categories.find(path)?.id === id ? path : String(id);
}

export async function askSelection(prompter: Prompter, flags: ForumFlags, forum: FoundForum): Promise<RuleChoice> {
  const { forumCategories, loginRequired } = forum;
  const chosen = await askCategories(prompter, flags, forum);
  if (prompter.ask) prompter.tell(`From: ${chosen.map(({ name }) => name).join(', ') || 'any public category'}`);
  const notPublic = chosen.filter(({ id }) => loginRequired || forumCategories.isRestricted(id));
  if (notPublic.length > 0) await confirmPrivate(prompter, flags, notPublic);
  const tags = await askTags(prompter, flags, { isRequired: chosen.length === 0 });
  const categories = chosen.map((category) => nameInSettings(forumCategories, category));
  return { categories: [...new Set(categories)], tags, allowPrivate: notPublic.length > 0 };
}
