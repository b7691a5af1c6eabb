import type { JsonSchema } from './schema.ts';

export const SETTINGS_PAGE = new URL('../docs/settings.md', import.meta.url);

const BETWEEN_MARKERS = /(?<=<!-- Start of the tables.*-->\n)[\s\S]*(?=<!-- End of the tables)/;

/** The settings that have a table of their own, with its heading. */
const HEADINGS: Record<string, string> = { forum: 'Forum', accounts: 'Accounts', rules: 'Rules', brand: 'Brand' };

/** Where the manual says more. The descriptions hold no links, because editors show them too. */
const LINKS: Record<string, string> = {
  allowPrivate: 'guarantees.md#never-private',
  askConsent: 'consent.md#asking-the-author',
  caption: 'posts.md#captions',
  collaborate: 'posts.md#credit',
  comments: 'after-publishing.md#followers-comments',
  exclude: 'choosing.md#renamed-and-hidden-names',
  fit: 'posts.md#photos',
  language: '#languages',
  likes: 'choosing.md#likes',
  linkInBio: 'after-publishing.md#link-in-bio',
  linkOnComment: 'after-publishing.md#the-link-in-a-private-reply',
  maxWait: 'choosing.md#when-a-post-goes-out',
  mediaDelivery: 'hosting.md#media-through-cloudfront',
  messages: '#your-own-messages',
  moderators: 'setup.md#moderators',
  needsConsent: 'consent.md#in-the-profile',
  onDoubt: 'guarantees.md#never-twice',
  onRemoved: 'after-publishing.md#when-a-post-leaves-the-forum',
  publisherMemory: 'posts.md#what-is-left-out',
  relayUrl: 'hosting.md#the-relay',
  schedule: 'choosing.md#time-slots',
  selfHost: 'server.md',
  story: 'posts.md#stories',
  webhooks: 'hosting.md#webhooks',
  whenTagged: 'after-publishing.md#when-a-topic-gets-a-tag',
  writeBack: 'after-publishing.md#the-link-in-the-topic',
};

const isSchema = (value: unknown): value is JsonSchema => typeof value === 'object' && value !== null;

/** The settings inside an object, inside each item of a list, or inside each value of a map. */
function listSettings(schema: JsonSchema) {
  const { properties = {}, required = [] } = [schema.items, schema.additionalProperties].find(isSchema) ?? schema;
  return Object.entries(properties).flatMap(([name, inner]) =>
    isSchema(inner) ? { name, schema: inner, isRequired: required.includes(name) } : [],
  );
}

type Setting = ReturnType<typeof listSettings>[number];

/** A description names its default in its last sentence. A setting without a description is part of its parent's. */
function renderRows({ name, schema, isRequired }: Setting, parent = ''): string[] {
  if (!schema.description) return [];
  const [meaning, stated] = schema.description.split(/ Default: (.+)\.$/);
  const unstated = isRequired ? 'required' : schema.default === false ? 'false' : '';
  const path = parent + name;
  const label = LINKS[path] ? `[\`${path}\`](${LINKS[path]})` : `\`${path}\``;
  const row = `| ${label} | ${stated ?? unstated} | ${meaning} |`.replace('|  |', '| |');
  return [row, ...listSettings(schema).flatMap((inner) => renderRows(inner, `${path}.`))];
}

const renderTable = (settings: Setting[]): string =>
  ['| Setting | Default | Meaning |', '| --- | --- | --- |', ...settings.flatMap((each) => renderRows(each))].join(
    '\n',
  );

/** Replaces what stands between the page's two markers. */
export function updateSettingsTables(page: string, schema: JsonSchema): string {
  const settings = listSettings(schema);
  const general = `## General\n\n${renderTable(settings.filter(({ name }) => !HEADINGS[name]))}`;
  const sections = settings
    .filter(({ name }) => HEADINGS[name])
    .map(({ name, schema: inner }) =>
      [
        `## ${HEADINGS[name]}`,
        `These settings go under \`${name}\`. ${inner.description}`,
        renderTable(listSettings(inner)),
      ].join('\n\n'),
    );
  return page.replace(BETWEEN_MARKERS, () => `\n${[general, ...sections].join('\n\n')}\n\n`);
}
