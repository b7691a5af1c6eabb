import { stringify } from 'yaml';
import { DEFAULT_DATA } from '../options.ts';
import { type FoundAccount, TOKEN } from './ask-account.ts';
import type { RuleChoice } from './ask-forum.ts';
import type { SelfHostChoice } from './ask-hosting.ts';
import type { MediaHostChoice } from './ask-media-hosts.ts';
import { ACCOUNT } from './init-deps.ts';

export interface InitChoices {
  /** The JSON Schema's path, from the settings' folder. */
  schema: string;
  forum: { url: string; apiUsername: string | undefined };
  selection: RuleChoice;
  mediaHosts: MediaHostChoice;
  account: FoundAccount;
  email: string | undefined;
  moderators: string | undefined;
  selfHost: SelfHostChoice | undefined;
  data: string | undefined;
}

/** Formats a value as one line of YAML, with quotes where they are needed. */
const yaml = (value: unknown): string =>
  stringify(value, { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0, blockQuote: false }).trim();

const setting = (name: string, value: string | undefined, example: string): string =>
  value ? `${name}: ${yaml(value)}` : `# ${name}: ${example}`;

function ruleLines({ categories, tags, allowPrivate }: RuleChoice): string {
  return [
    categories.length > 0 && `categories: ${yaml(categories)}`,
    tags.length > 0 && `tags: ${yaml(tags)}`,
    allowPrivate && '# These categories are not public. Their subcategories are not included.',
    allowPrivate && 'allowPrivate: true',
  ]
    .filter(Boolean)
    .join('\n    ');
}

function mediaHostLines({ accepted, others }: MediaHostChoice): string {
  if (accepted.length + others.length === 0) return '';
  const line = accepted.length > 0 ? `mediaHosts: ${yaml(accepted)}` : `# mediaHosts: ${yaml(others)}`;
  return `\n  # More hosts that serve the forum’s uploads. List only hosts that belong to your forum.\n  ${line}`;
}

const AWS_LINES = `# These settings serve both \`npx cdk deploy\` and \`ig-bridge\`. Deploy again after a change.
# Secrets never go here: store them with \`ig-bridge secret set\`.`;

const selfHostLines = ({ url, listen }: SelfHostChoice, data: string | undefined): string =>
  `# Restart \`ig-bridge run\` after a change. Secrets never go here, but in the .env file beside this one,
# or in the environment.

# Instagram fetches each picture from \`url\`. Your reverse proxy forwards that address to \`listen\`.
selfHost:
  url: ${yaml(url)}
  listen: ${yaml(listen)}
# The folder of the ledger, which is the only record of what has been published. Back it up.
data: ${yaml(data ?? DEFAULT_DATA)}`;

const awsAlertLines = (email: string | undefined): string =>
  `# \`email\` gets the alarms. \`forumGroup\` gets a forum message when a person is needed. That needs a key that may write.
${email ? `alerts:\n  email: ${yaml(email)}\n  # forumGroup: moderators` : '# alerts:\n#   email: you@example.com\n#   forumGroup: moderators'}`;

const SELF_HOST_ALERT_LINES = `# This group gets a forum message when a person is needed. That needs a key that may write.
# alerts:
#   forumGroup: moderators`;

const localTimeZone = () => new Intl.DateTimeFormat().resolvedOptions().timeZone;

export const settingsText = ({
  schema,
  forum,
  selection,
  mediaHosts,
  account,
  email,
  moderators,
  selfHost,
  data,
}: InitChoices): string =>
  `# yaml-language-server: $schema=${schema}
${selfHost ? selfHostLines(selfHost, data) : AWS_LINES}

forum:
  url: ${yaml(forum.url)}
  # The user of the key in DISCOURSE_API_KEY. Without a key the forum is read anonymously.
  ${setting('apiUsername', forum.apiUsername, 'instagram-bridge')}${mediaHostLines(mediaHosts)}

accounts:
  # Its token is the secret ${TOKEN}.
  ${ACCOUNT}:
    id: "${account.id}"${account.username ? ` # @${account.username.replace(/[^\w.]/g, '')}` : ''}
    # Where Meta’s API is. Older Instagram Login apps have a host of their own.
    ${setting('graphUrl', account.graphUrl, 'https://graph.instagram.com')}
    # The least time between two posts, and the most posts in 24 hours.
    minGap: 15m
    dailyLimit: 25
    # Followers’ comments are passed to the moderators. The token needs instagram_manage_comments.
    ${moderators ? '' : '# '}comments: true

# The first rule that matches a post decides. Older posts go out only if you tag them or publish them by hand.
rules:
  - ${ruleLines(selection)}
    # How long a post waits, so that its author can still edit or delete it.
    delay: 5m
    # Each post waits until a person approves it, in the forum or in \`ig-bridge console\`.
    ${moderators ? '' : '# '}approval: true
    # Quote a caption, or YAML reads its hashtags as a comment.
    # caption: "{{ title }} by {{ author }} {{ url }} #community"

# A forum group whose members see, edit and approve posts in personal messages. \`ig-bridge forum-setup\` makes
# the group, and the bridge’s user and key.
${setting('moderators', moderators, 'instagram-team')}
# The time zone of the times that the moderators type and read.
${setting('timeZone', moderators && localTimeZone(), 'Europe/Berlin')}

${selfHost ? SELF_HOST_ALERT_LINES : awsAlertLines(email)}
`;
