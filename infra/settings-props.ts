// Generated from lambdas/domain/settings/schema.ts by `npm run schema`. Do not edit.
import type { SettingsInput } from '../lambdas/domain/settings/schema.ts';

type OneOrMany<T> = T | T[];
type ItemOf<T> = Extract<T, unknown[]>[number];

export interface SettingsProps {
  /** The stack’s name, and the prefix of its SSM parameters. A new name is a new bridge, with an empty ledger. Default: discourse-instagram. */
  name?: SettingsInput['name'];
  /** The folder of a local ledger, as with `--data`. Without either, `run` uses `.bridge`. */
  data?: SettingsInput['data'];
  /** For `ig-bridge run` on your own server: where Meta fetches the media, and where webhooks arrive. `cdk` refuses settings that have it. */
  selfHost?: {
    /** The public address, which may have a path. Your reverse proxy serves it. */
    url: NonNullable<SettingsInput['selfHost']>['url'];
    /** The host and port to which the proxy forwards. Default: 127.0.0.1:4781. */
    listen?: NonNullable<SettingsInput['selfHost']>['listen'];
  };
  /** The Discourse forum, and how the bridge reads it. */
  forum: {
    /** The forum’s address, with its subfolder if it has one. */
    url: NonNullable<SettingsInput['forum']>['url'];
    /** The forum’s address in caption links, or `none` for a forum that readers cannot reach. Default: `url`. */
    publicUrl?: NonNullable<SettingsInput['forum']>['publicUrl'];
    /** The user of DISCOURSE_API_KEY. Without a key, the bridge reads the forum anonymously. */
    apiUsername?: NonNullable<SettingsInput['forum']>['apiUsername'];
    /** Other hosts, as `host` or `host:port`, that serve the forum’s uploads. The forum’s host and its logo’s are always allowed. */
    mediaHosts?: NonNullable<SettingsInput['forum']>['mediaHosts'];
    /** How often the bridge looks for new posts, on AWS at most once a minute. Over 5m, tags are found later too. Default: 1m, or 10m in `run` while the forum’s message bus shows all new posts. */
    pollEvery?: NonNullable<SettingsInput['forum']>['pollEvery'];
    /** The most forum requests in a minute for finding posts. Webhooks may add half as many, and publishing a few more. Default: 40, or 15 with a user key. */
    requestsPerMinute?: NonNullable<SettingsInput['forum']>['requestsPerMinute'];
    /** Fields of the members’ profiles, each by its name or id. */
    userFields?: {
      /** The public field that holds a member’s Instagram handle. */
      handle?: NonNullable<NonNullable<SettingsInput['forum']>['userFields']>['handle'];
      /** The field in which a member agrees to be published. */
      consent?: NonNullable<NonNullable<SettingsInput['forum']>['userFields']>['consent'];
    };
  };
  /** The Instagram accounts, each under a name of your choice. */
  accounts: Record<string, {
    /** The id of the Instagram professional account. You can change the account’s name later, together with the name of its token. */
    id: SettingsInput['accounts'][string]['id'];
    /** The address of Meta’s Graph API. Instagram Login apps use https://graph.instagram.com. Default: https://graph.facebook.com. */
    graphUrl?: SettingsInput['accounts'][string]['graphUrl'];
    /** The version of Meta’s Graph API. Default: v27.0. */
    graphVersion?: SettingsInput['accounts'][string]['graphVersion'];
    /** Reach Instagram through the relay at this address, from a host that Meta cannot reach. */
    relayUrl?: SettingsInput['accounts'][string]['relayUrl'];
    /** The shortest time between two posts. Default: 15m. */
    minGap?: SettingsInput['accounts'][string]['minGap'];
    /** The most posts in any 24 hours. A scheduled post counts from its time slot. Instagram’s own quota applies too. Default: 25. */
    dailyLimit?: SettingsInput['accounts'][string]['dailyLimit'];
    /** When posts may go out. Default: always. */
    hours?: {
      /** The days on which the hours begin, such as `[mon, tue]`. Default: all. */
      days?: NonNullable<SettingsInput['accounts'][string]['hours']>['days'];
      /** When the hours begin, such as "09:00". Default: 00:00. */
      from?: NonNullable<SettingsInput['accounts'][string]['hours']>['from'];
      /** When the hours end. If this is before `from`, they run past midnight. Default: 24:00. */
      to?: NonNullable<SettingsInput['accounts'][string]['hours']>['to'];
      /** The time zone of `from` and `to`. Default: the setting `timeZone`, or UTC. */
      timeZone?: NonNullable<SettingsInput['accounts'][string]['hours']>['timeZone'];
    };
    /** Keep an unlisted topic that links the newest Instagram posts to their forum posts. */
    linkInBio?: {
      /** The public category in which the topic is created. */
      category: NonNullable<SettingsInput['accounts'][string]['linkInBio']>['category'];
    };
    /** Pass followers’ comments to the moderators. It needs `moderators`. */
    comments?: SettingsInput['accounts'][string]['comments'];
    /** When Instagram’s response was unclear and the checks find no post, `retry` tries again, and `hold` asks a person. Default: retry. */
    onDoubt?: SettingsInput['accounts'][string]['onDoubt'];
  }>;
  /** For each account, the first rule that matches a post decides. */
  rules: OneOrMany<{
    /** The name of the account to publish to. Default: the only account. */
    account?: ItemOf<SettingsInput['rules']>['account'];
    /** Slugs, `parent/child` or ids of the categories to publish from. Subcategories are included. Default: any. */
    categories?: ItemOf<SettingsInput['rules']>['categories'];
    /** The topic must have one of these tags. A tag that is added later also counts. Default: any. */
    tags?: ItemOf<SettingsInput['rules']>['tags'];
    /** Publish from the whole forum. Required for a rule with neither categories nor tags. */
    wholeForum?: ItemOf<SettingsInput['rules']>['wholeForum'];
    /** No rule of the account selects posts with these `categories`, `tags` or `users`. */
    exclude?: {
      categories?: NonNullable<ItemOf<SettingsInput['rules']>['exclude']>['categories'];
      tags?: NonNullable<ItemOf<SettingsInput['rules']>['exclude']>['tags'];
      users?: NonNullable<ItemOf<SettingsInput['rules']>['exclude']>['users'];
    };
    /** `first` selects only a topic’s first post. `all` selects replies too. A tag on an old topic still selects only the first post. Default: first. */
    posts?: ItemOf<SettingsInput['rules']>['posts'];
    /** The lowest trust level that an author needs. Staff always pass. Default: 1, or 0 for the first post of a topic that `tags` selects. */
    minTrustLevel?: ItemOf<SettingsInput['rules']>['minTrustLevel'];
    /** How long a selected post waits, so that its author can edit or delete it. Default: 5m. */
    delay?: ItemOf<SettingsInput['rules']>['delay'];
    /** A post that a pause, a stop or an outage delays for longer goes to review. An author has this long to consent. It must be longer than `delay`. Default: 7d. */
    maxWait?: ItemOf<SettingsInput['rules']>['maxWait'];
    /** Publish one of the rule’s posts at each of these times. Default: as soon as possible. */
    schedule?: {
      /** The days that have time slots. Default: all. */
      days?: NonNullable<ItemOf<SettingsInput['rules']>['schedule']>['days'];
      /** A time of day, such as "18:00", or a list of them. */
      at: NonNullable<ItemOf<SettingsInput['rules']>['schedule']>['at'];
      /** The time zone of `at`. Default: the setting `timeZone`, the account’s `hours.timeZone`, or UTC. */
      timeZone?: NonNullable<ItemOf<SettingsInput['rules']>['schedule']>['timeZone'];
    };
    /** Select first posts by their likes. */
    likes?: {
      /** Select a first post once it has this many likes. */
      min?: NonNullable<ItemOf<SettingsInput['rules']>['likes']>['min'];
      /** With `schedule`: fill each time slot with the most-liked post that has not gone out. */
      top?: NonNullable<ItemOf<SettingsInput['rules']>['likes']>['top'];
      /** How old a post may be. Default: 7d. */
      within?: NonNullable<ItemOf<SettingsInput['rules']>['likes']>['within'];
    };
    /** Publish from the restricted categories that `categories` names. This does not cover their subcategories. It needs a key, and is the only way for a forum that requires login. */
    allowPrivate?: ItemOf<SettingsInput['rules']>['allowPrivate'];
    /** A person approves the exact caption and pictures first. */
    approval?: ItemOf<SettingsInput['rules']>['approval'];
    /** Wait until the author agrees in the profile field that `forum.userFields.consent` names. */
    needsConsent?: ItemOf<SettingsInput['rules']>['needsConsent'];
    /** Ask the author in a personal message, unless their profile says yes. It needs DISCOURSE_API_KEY. */
    askConsent?: ItemOf<SettingsInput['rules']>['askConsent'];
    /** How to fit a picture whose shape Instagram does not accept: `pad`, `blur` or `crop`. Default: pad. */
    fit?: ItemOf<SettingsInput['rules']>['fit'];
    /** The most photos, videos or text slides in one post, up to 20. Meta may refuse more than 10. Default: 10. */
    maxPhotos?: ItemOf<SettingsInput['rules']>['maxPhotos'];
    /** `card` puts a title card before the photos, or makes it a reel’s cover. Default: photo. */
    cover?: ItemOf<SettingsInput['rules']>['cover'];
    /** What a post with no photo gets: a title `card`, its text as `slides`, or `skip`. Default: card. */
    withoutPhoto?: ItemOf<SettingsInput['rules']>['withoutPhoto'];
    /** Invite the author as a collaborator, by the handle in `forum.userFields.handle`. */
    collaborate?: ItemOf<SettingsInput['rules']>['collaborate'];
    /** Also publish a story with the post’s title and credit. It needs a Business account. */
    story?: ItemOf<SettingsInput['rules']>['story'];
    /** A Liquid template for the caption. Default: title, excerpt, credit and short link. */
    caption?: ItemOf<SettingsInput['rules']>['caption'];
    /** A Liquid template for a comment under the post. */
    firstComment?: ItemOf<SettingsInput['rules']>['firstComment'];
    /** A word, or a list of words. A follower who comments one gets the forum link in a private reply. */
    linkOnComment?: ItemOf<SettingsInput['rules']>['linkOnComment'];
    /** `reply` or `whisper` puts the Instagram link in the topic. Default: off. */
    writeBack?: ItemOf<SettingsInput['rules']>['writeBack'];
    /** A Liquid template for each tag. When a live post’s topic gets the tag, the bridge writes this comment once, and takes the post off the link page. */
    whenTagged?: ItemOf<SettingsInput['rules']>['whenTagged'];
    /** What to do when a published post is deleted or hidden on the forum, or its author withdraws consent: `notify`, `delete` or `ignore`. Default: notify. */
    onRemoved?: ItemOf<SettingsInput['rules']>['onRemoved'];
  }>;
  /** How cards and pictures look. Default: the forum’s colours and logo. */
  brand?: {
    /** The colour of cards and padding, in quotes, such as "#1d3557". Default: the forum’s header colour. */
    background?: NonNullable<SettingsInput['brand']>['background'];
    /** The colour of text. Default: the forum’s header text colour. */
    color?: NonNullable<SettingsInput['brand']>['color'];
    /** A PNG, JPEG, WebP, AVIF or GIF file, relative to the settings. Default: the forum’s logo. */
    logo?: NonNullable<SettingsInput['brand']>['logo'];
    /** Font files, relative to the settings, for scripts that the bundled fonts lack. */
    fonts?: NonNullable<SettingsInput['brand']>['fonts'];
    /** Stamp each picture with its post’s code, such as P123. */
    stampCode?: NonNullable<SettingsInput['brand']>['stampCode'];
  };
  /** The forum group whose members review and edit posts in forum messages. It also gets the alerts. It needs DISCOURSE_API_KEY. */
  moderators?: SettingsInput['moderators'];
  /** The time zone of schedules, hours and reports, and of the times that people read or type, such as Europe/London. Default: the account’s `hours.timeZone`, or UTC. */
  timeZone?: SettingsInput['timeZone'];
  /** The language of all that moderators, authors and followers read, such as `de` or `pt_BR`. Default: the forum’s. */
  language?: SettingsInput['language'];
  /** A YAML or JSON file, relative to the settings, that rewords messages or adds a language. The messages can also stand here. */
  messages?: SettingsInput['messages'];
  /** The wording of the question that `askConsent` sends, and of its two answers. */
  consentMessage?: {
    /** The words before the preview, in Markdown. Default: a short request in the author’s language. */
    question?: NonNullable<SettingsInput['consentMessage']>['question'];
    /** The reply that agrees. Default: “yes, I agree”, in the author’s language. */
    yes?: NonNullable<SettingsInput['consentMessage']>['yes'];
    /** The reply that refuses. Default: “no, thank you”, in the author’s language. */
    no?: NonNullable<SettingsInput['consentMessage']>['no'];
  };
  /** Who is told when the bridge needs a person. */
  alerts?: {
    /** The address that receives the alarms of a bridge on AWS. */
    email?: NonNullable<SettingsInput['alerts']>['email'];
    /** The forum group that receives a message when a person is needed, as for a review, a failed post or a stopped account. */
    forumGroup?: NonNullable<SettingsInput['alerts']>['forumGroup'];
  };
  /** `discourse`, `meta` or both: the webhooks for which the stack on AWS gets a public address. Default: none. */
  webhooks?: SettingsInput['webhooks'];
  /** How Meta fetches media. Use `cloudfront` if its crawler refuses S3’s addresses. Default: presigned. */
  mediaDelivery?: SettingsInput['mediaDelivery'];
  /** The publisher’s memory in MB, from 512 to 10240. It sets the limits for pictures, also in `run` and `preview`. Default: 2048. */
  publisherMemory?: SettingsInput['publisherMemory'];
  /** With this many waiting jobs, an account’s further posts wait for room. A moved or tagged topic’s posts enter together. Default: 5000. */
  maxBacklog?: SettingsInput['maxBacklog'];
}
