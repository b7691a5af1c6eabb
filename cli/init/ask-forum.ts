import { BridgeError } from '../../lambdas/domain/errors.ts';
import type { Category } from '../../lambdas/domain/forum.ts';
import type { Categories } from '../../lambdas/domain/rules/categories.ts';
import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { categoryName, forumAddress, tagName } from '../../lambdas/domain/settings/values.ts';
import { SECOND } from '../../lambdas/domain/time.ts';
import { NotAccessible } from '../../lambdas/services/discourse/client.ts';
import { Forum } from '../../lambdas/services/discourse/forum.ts';
import { feedResponse } from '../../lambdas/services/discourse/responses.ts';
import { waitForRateLimit } from '../../lambdas/services/discourse/wait-for-rate-limit.ts';
import type { Environment } from '../../server/environment-secret-store.ts';
import { createInitDeps } from './init-deps.ts';
import { askYesNo, type Prompter, parseInput, readFlagOrAsk, splitList } from './prompts.ts';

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
  /** A client that reads the forum as the bridge would with this rule. */
  open(rule: RuleChoice): Forum;
}

export interface RuleChoice {
  categories: string[];
  tags: string[];
  allowPrivate: boolean;
}

const MAX_SHOWN = 60;

/** Listing thousands of categories can reach the forum's rate limit. Each try continues where the last one stopped. */
function listCategories({ tell }: Prompter, forum: Forum): Promise<Categories> {
  const onWait = (ms: number) => tell(`The forum is limiting requests. Waiting ${Math.ceil(ms / SECOND)} seconds.`);
  return waitForRateLimit(forum.deps.clock, () => forum.categories(), onWait);
}

async function inspectForum(
  prompter: Prompter,
  url: string,
  flags: ForumFlags,
  environment: Environment,
): Promise<FoundForum> {
  const secrets = { ...environment };
  const open = (choice?: RuleChoice) => {
    const rule = choice?.allowPrivate ? { categories: choice.categories, allowPrivate: true } : undefined;
    return new Forum(createInitDeps({ forum: { url, apiUsername: flags.apiUsername }, rule }, secrets));
  };
  const feed = await open().get('/posts.json', feedResponse, 'anonymous');
  const loginRequired = feed instanceof NotAccessible && feed.loginRequired;
  if (loginRequired && prompter.ask && !(await open().hasKey())) {
    const question = 'The forum requires login. Its API key (hidden, and not stored): ';
    secrets.DISCOURSE_API_KEY = await prompter.ask(question, { hidden: true });
  }
  const forum = open();
  return {
    url,
    forumCategories: await listCategories(prompter, forum),
    loginRequired,
    hasKey: await forum.hasKey(),
    open,
  };
}

export function askForum(prompter: Prompter, flags: ForumFlags, environment: Environment): Promise<FoundForum> {
  return readFlagOrAsk(prompter, {
    flag: '--forum',
    given: flags.forum,
    text: 'Your forum’s address',
    async read(answer) {
      // Only input with a dot is treated as a host name. A pasted secret has no dot, and must not be sent to DNS.
      const url = parseInput(forumAddress, /^[\w-]+\.[^/]+(?:\/|$)/.test(answer) ? `https://${answer}` : answer);
      return inspectForum(prompter, url, flags, environment).catch((error: unknown) => {
        const canAskAgain = error instanceof BridgeError && flags.forum === undefined;
        throw canAskAgain ? new SettingsError(error.message) : error;
      });
    },
  });
}

function showCategories({ tell }: Prompter, forumCategories: Categories): void {
  const lines = forumCategories.all.map(({ id, name }) => {
    return `  ${forumCategories.path(id).padEnd(28)} ${name}${forumCategories.isRestricted(id) ? ' (restricted)' : ''}`;
  });
  const more = lines.length > MAX_SHOWN ? [`  and ${lines.length - MAX_SHOWN} more`] : [];
  tell(['\nThe forum’s categories:', ...lines.sort().slice(0, MAX_SHOWN), ...more, ''].join('\n'));
}

function askCategories(prompter: Prompter, flags: ForumFlags, forum: FoundForum): Promise<Category[]> {
  const { forumCategories, loginRequired } = forum;
  if (prompter.ask && flags.categories === undefined) showCategories(prompter, forumCategories);
  return readFlagOrAsk(prompter, {
    flag: '--categories',
    given: flags.categories,
    text: `Publish from which categories? Separate them with commas${loginRequired ? '' : ', or leave empty for any'}`,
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
  if (flags.allowPrivate || (await askYesNo(prompter, `${notPublic} Publish from there anyway?`))) return;
  throw new SettingsError(`${notPublic} Choose public categories, or add --allow-private. Nothing was written.`);
}

function askTags(prompter: Prompter, flags: ForumFlags, { isRequired }: { isRequired: boolean }): Promise<string[]> {
  if (prompter.ask && flags.tag === undefined) {
    prompter.tell('\nWith a tag that only staff can add, moderators choose each post from the forum.');
  }
  return readFlagOrAsk(prompter, {
    flag: '--tag',
    given: flags.tag,
    text: isRequired ? 'The tag' : 'The tag, or leave empty to publish every new topic',
    read(answer) {
      if (!answer && isRequired) throw new SettingsError('A tag is needed where no categories are named.');
      return splitList(answer).map((each) => parseInput(tagName, each));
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
  const notPublic = chosen.filter(({ id }) => loginRequired || forumCategories.isRestricted(id));
  if (notPublic.length > 0) await confirmPrivate(prompter, flags, notPublic);
  const tags = await askTags(prompter, flags, { isRequired: chosen.length === 0 });
  const categories = chosen.map((category) => nameInSettings(forumCategories, category));
  return { categories: [...new Set(categories)], tags, allowPrivate: notPublic.length > 0 };
}
