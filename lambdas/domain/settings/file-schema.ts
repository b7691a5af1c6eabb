import * as z from 'zod';
import { consentMessage } from './consent-message.ts';
import { MEMORY_MB } from './constants.ts';
import { hours, timeZone } from './hours.ts';
import { schedule } from './schedule.ts';
import { selfHost } from './self-host.ts';
import {
  address,
  categoryName,
  colour,
  duration,
  flag,
  forumAddress,
  instagramId,
  intInRange,
  label,
  listOf,
  oneOf,
  tagName,
  text,
  username,
} from './values.ts';

export const host = text
  .transform((value) => URL.parse(value.includes('//') ? value : `https://${value}`, 'https://x')?.host ?? '')
  .pipe(z.string().regex(/^[^*]+$/, 'must be one host, such as cdn.example.com or cdn.example.com:8443'));

const forum = z.strictObject({
  url: forumAddress.meta({ description: 'The forum’s address, with its subfolder if it has one.' }),
  publicUrl: z
    .union([z.string().trim().toLowerCase().pipe(z.literal('none')), forumAddress], 'must be an address or `none`')
    .optional()
    .meta({
      description:
        'The forum’s address in caption links, or `none` for a forum that readers cannot reach. Default: `url`.',
    }),
  apiUsername: username
    .optional()
    .meta({ description: 'The user of DISCOURSE_API_KEY. Without a key, the bridge reads the forum anonymously.' }),
  mediaHosts: listOf(host).default([]).meta({
    description:
      'Other hosts, as `host` or `host:port`, that serve the forum’s uploads. The forum’s host and its logo’s are always allowed.',
  }),
  pollEvery: duration.optional().meta({
    description:
      'How often the bridge looks for new posts, on AWS at most once a minute. Over 5m, tags are found later too. Default: 1m, or 10m in `run` while the forum’s message bus shows all new posts.',
  }),
  requestsPerMinute: intInRange(5, 1_000_000).optional().meta({
    description:
      'The most forum requests in a minute for finding posts. Webhooks may add half as many, and publishing a few more. Default: 40, or 15 with a user key.',
  }),
  userFields: z
    .strictObject({
      handle: label.optional().meta({ description: 'The public field that holds a member’s Instagram handle.' }),
      consent: label.optional().meta({ description: 'The field in which a member agrees to be published.' }),
    })
    .default({})
    .meta({ description: 'Fields of the members’ profiles, each by its name or id.' }),
});

export const account = z.strictObject({
  id: instagramId.meta({
    description:
      'The id of the Instagram professional account. You can change the account’s name later, together with the name of its token.',
  }),
  graphUrl: address.default('https://graph.facebook.com').meta({
    description:
      'The address of Meta’s Graph API. Instagram Login apps use https://graph.instagram.com. Default: https://graph.facebook.com.',
  }),
  graphVersion: z
    .string('must be a version such as v27.0')
    .trim()
    .toLowerCase()
    .regex(/^v\d+\.\d+$/, 'must be a version such as v27.0')
    .default('v27.0')
    .meta({ description: 'The version of Meta’s Graph API. Default: v27.0.' }),
  relayUrl: address
    .optional()
    .meta({ description: 'Reach Instagram through the relay at this address, from a host that Meta cannot reach.' }),
  minGap: duration.prefault('15m').meta({ description: 'The shortest time between two posts. Default: 15m.' }),
  dailyLimit: intInRange(1, 1000).default(25).meta({
    description:
      'The most posts in any 24 hours. A scheduled post counts from its time slot. Instagram’s own quota applies too. Default: 25.',
  }),
  hours: hours.optional().meta({ description: 'When posts may go out. Default: always.' }),
  linkInBio: z
    .strictObject({
      category: categoryName.meta({ description: 'The public category in which the topic is created.' }),
    })
    .optional()
    .meta({ description: 'Keep an unlisted topic that links the newest Instagram posts to their forum posts.' }),
  comments: flag
    .default(false)
    .meta({ description: 'Pass followers’ comments to the moderators. It needs `moderators`.' }),
  onDoubt: oneOf(['retry', 'hold']).default('retry').meta({
    description:
      'When Instagram’s response was unclear and the checks find no post, `retry` tries again, and `hold` asks a person. Default: retry.',
  }),
});

const template = z
  .string('must be text; put it in quotes')
  .trim()
  .min(1, 'must not be empty')
  .max(4000, 'is over 4,000 characters');

const likes = z
  .strictObject({
    min: intInRange(1, 1_000_000).optional().meta({ description: 'Select a first post once it has this many likes.' }),
    top: flag.default(false).meta({
      description: 'With `schedule`: fill each time slot with the most-liked post that has not gone out.',
    }),
    within: duration.prefault('7d').meta({ description: 'How old a post may be. Default: 7d.' }),
  })
  .refine(({ min, top }) => min !== undefined || top, 'needs `min`, or `top: true`');

export const rule = z.strictObject({
  account: text.optional().meta({ description: 'The name of the account to publish to. Default: the only account.' }),
  categories: listOf(categoryName).default([]).meta({
    description:
      'Slugs, `parent/child` or ids of the categories to publish from. Subcategories are included. Default: any.',
  }),
  tags: listOf(tagName).default([]).meta({
    description: 'The topic must have one of these tags. A tag that is added later also counts. Default: any.',
  }),
  wholeForum: flag
    .default(false)
    .meta({ description: 'Publish from the whole forum. Required for a rule with neither categories nor tags.' }),
  exclude: z
    .strictObject({
      categories: listOf(categoryName).default([]),
      tags: listOf(tagName).default([]),
      users: listOf(username).default([]),
    })
    .prefault({})
    .meta({ description: 'No rule of the account selects posts with these `categories`, `tags` or `users`.' }),
  posts: oneOf(['first', 'all']).default('first').meta({
    description:
      '`first` selects only a topic’s first post. `all` selects replies too. A tag on an old topic still selects only the first post. Default: first.',
  }),
  minTrustLevel: intInRange(0, 4).optional().meta({
    description:
      'The lowest trust level that an author needs. Staff always pass. Default: 1, or 0 for the first post of a topic that `tags` selects.',
  }),
  delay: duration
    .prefault('5m')
    .meta({ description: 'How long a selected post waits, so that its author can edit or delete it. Default: 5m.' }),
  maxWait: duration.prefault('7d').meta({
    description:
      'A post that a pause, a stop or an outage delays for longer goes to review. An author has this long to consent. It must be longer than `delay`. Default: 7d.',
  }),
  schedule: schedule
    .optional()
    .meta({ description: 'Publish one of the rule’s posts at each of these times. Default: as soon as possible.' }),
  likes: likes.optional().meta({ description: 'Select first posts by their likes.' }),
  allowPrivate: flag.default(false).meta({
    description:
      'Publish from the restricted categories that `categories` names. This does not cover their subcategories. It needs a key, and is the only way for a forum that requires login.',
  }),
  approval: flag.default(false).meta({ description: 'A person approves the exact caption and pictures first.' }),
  needsConsent: flag
    .default(false)
    .meta({ description: 'Wait until the author agrees in the profile field that `forum.userFields.consent` names.' }),
  askConsent: flag.default(false).meta({
    description: 'Ask the author in a personal message, unless their profile says yes. It needs DISCOURSE_API_KEY.',
  }),
  fit: oneOf(['pad', 'blur', 'crop']).default('pad').meta({
    description: 'How to fit a picture whose shape Instagram does not accept: `pad`, `blur` or `crop`. Default: pad.',
  }),
  maxPhotos: intInRange(1, 20).default(10).meta({
    description:
      'The most photos, videos or text slides in one post, up to 20. Meta may refuse more than 10. Default: 10.',
  }),
  cover: oneOf(['photo', 'card'])
    .default('photo')
    .meta({ description: '`card` puts a title card before the photos, or makes it a reel’s cover. Default: photo.' }),
  withoutPhoto: oneOf(['card', 'slides', 'skip']).default('card').meta({
    description: 'What a post with no photo gets: a title `card`, its text as `slides`, or `skip`. Default: card.',
  }),
  collaborate: flag
    .default(false)
    .meta({ description: 'Invite the author as a collaborator, by the handle in `forum.userFields.handle`.' }),
  story: flag
    .default(false)
    .meta({ description: 'Also publish a story with the post’s title and credit. It needs a Business account.' }),
  caption: template.optional().meta({
    description: 'A Liquid template for the caption. Default: title, excerpt, credit and short link.',
  }),
  firstComment: template.optional().meta({ description: 'A Liquid template for a comment under the post.' }),
  linkOnComment: listOf(
    text.regex(
      /^[^@#,\n]{1,40}$/,
      'must be a word of up to 40 characters, without @, # or a comma; write several as a list',
    ),
  )
    .refine((words) => words.length > 0, 'needs at least one word')
    .optional()
    .meta({
      description: 'A word, or a list of words. A follower who comments one gets the forum link in a private reply.',
    }),
  writeBack: oneOf(['off', 'reply', 'whisper'])
    .default('off')
    .meta({ description: '`reply` or `whisper` puts the Instagram link in the topic. Default: off.' }),
  whenTagged: z.record(z.string(), template).optional().meta({
    description:
      'A Liquid template for each tag. When a live post’s topic gets the tag, the bridge writes this comment once, and takes the post off the link page.',
  }),
  onRemoved: oneOf(['notify', 'delete', 'ignore']).default('notify').meta({
    description:
      'What to do when a published post is deleted or hidden on the forum, or its author withdraws consent: `notify`, `delete` or `ignore`. Default: notify.',
  }),
});

const brand = z.strictObject({
  background: colour.optional().meta({
    description: 'The colour of cards and padding, in quotes, such as "#1d3557". Default: the forum’s header colour.',
  }),
  color: colour.optional().meta({ description: 'The colour of text. Default: the forum’s header text colour.' }),
  logo: text
    .optional()
    .meta({ description: 'A PNG, JPEG, WebP, AVIF or GIF file, relative to the settings. Default: the forum’s logo.' }),
  fonts: listOf(text)
    .default([])
    .meta({ description: 'Font files, relative to the settings, for scripts that the bundled fonts lack.' }),
  stampCode: flag.default(false).meta({ description: 'Stamp each picture with its post’s code, such as P123.' }),
});

export const WEBHOOKS = ['discourse', 'meta'] as const;
export type Webhook = (typeof WEBHOOKS)[number];

export const fileSchema = z.strictObject({
  name: text
    .regex(/^[a-z][a-z\d-]{0,39}$/i, 'must be up to 40 letters, digits and hyphens, starting with a letter')
    .regex(/^(?!aws|ssm)/i, 'must not start with "aws" or "ssm", which SSM keeps for itself')
    .default('discourse-instagram')
    .meta({
      description:
        'The stack’s name, and the prefix of its SSM parameters. A new name is a new bridge, with an empty ledger. Default: discourse-instagram.',
    }),
  data: text
    .optional()
    .meta({ description: 'The folder of a local ledger, as with `--data`. Without either, `run` uses `.bridge`.' }),
  selfHost: selfHost.optional().meta({
    description:
      'For `ig-bridge run` on your own server: where Meta fetches the media, and where webhooks arrive. `cdk` refuses settings that have it.',
  }),
  forum: forum.meta({ description: 'The Discourse forum, and how the bridge reads it.' }),
  accounts: z
    .record(z.string(), account, 'must map a name to each account, such as `main: { id: "178..." }`')
    .meta({ description: 'The Instagram accounts, each under a name of your choice.' }),
  rules: listOf(rule)
    .refine((rules) => rules.length > 0, 'needs at least one rule')
    .meta({ description: 'For each account, the first rule that matches a post decides.' }),
  brand: brand
    .prefault({})
    .meta({ description: 'How cards and pictures look. Default: the forum’s colours and logo.' }),
  moderators: username.optional().meta({
    description:
      'The forum group whose members review and edit posts in forum messages. It also gets the alerts. It needs DISCOURSE_API_KEY.',
  }),
  timeZone: timeZone.optional().meta({
    description:
      'The time zone of schedules, hours and reports, and of the times that people read or type, such as Europe/London. Default: the account’s `hours.timeZone`, or UTC.',
  }),
  language: z
    .string()
    .regex(/^[a-z]{2,3}(?:[-_][A-Z]{2})?$/, 'must be a language such as de or pt_BR')
    .optional()
    .meta({
      description:
        'The language of all that moderators, authors and followers read, such as `de` or `pt_BR`. Default: the forum’s.',
    }),
  messages: z
    .union(
      [text, z.record(z.string(), z.string())],
      'must name a YAML or JSON file, or map each key to a text in quotes',
    )
    .optional()
    .meta({
      description:
        'A YAML or JSON file, relative to the settings, that rewords messages or adds a language. The messages can also stand here.',
    }),
  consentMessage: consentMessage
    .prefault({})
    .meta({ description: 'The wording of the question that `askConsent` sends, and of its two answers.' }),
  alerts: z
    .strictObject({
      email: text
        .pipe(z.email('must be an e-mail address'))
        .optional()
        .meta({ description: 'The address that receives the alarms of a bridge on AWS.' }),
      forumGroup: username.optional().meta({
        description:
          'The forum group that receives a message when a person is needed, as for a review, a failed post or a stopped account.',
      }),
    })
    .default({})
    .meta({ description: 'Who is told when the bridge needs a person.' }),
  webhooks: listOf(oneOf(WEBHOOKS)).default([]).meta({
    description:
      '`discourse`, `meta` or both: the webhooks for which the stack on AWS gets a public address. Default: none.',
  }),
  mediaDelivery: oneOf(['presigned', 'cloudfront']).default('presigned').meta({
    description: 'How Meta fetches media. Use `cloudfront` if its crawler refuses S3’s addresses. Default: presigned.',
  }),
  publisherMemory: intInRange(512, 10_240).default(MEMORY_MB.publisher).meta({
    description:
      'The publisher’s memory in MB, from 512 to 10240. It sets the limits for pictures, also in `run` and `preview`. Default: 2048.',
  }),
  maxBacklog: intInRange(1, 1_000_000).default(5000).meta({
    description:
      'With this many waiting jobs, an account’s further posts wait for room. A moved or tagged topic’s posts enter together. Default: 5000.',
  }),
});

/** The only settings that a relay reads. */
export const relaySchema = z
  .object({
    name: fileSchema.shape.name,
    accounts: z.record(z.string(), z.object({ graphUrl: account.shape.graphUrl })).prefault({ any: {} }),
  })
  .transform(({ name, accounts }) => ({
    name,
    graphUrls: [...new Set(Object.values(accounts).map(({ graphUrl }) => graphUrl))],
  }));

export type Written = z.output<typeof fileSchema>;
