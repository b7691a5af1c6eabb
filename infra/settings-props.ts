// Generated from lambdas/domain/settings/schema.ts by `npm run schema`. Do not edit.
import type { SettingsInput } from '../lambdas/domain/settings/schema.ts';

type OneOrMany<T> = T | T[];
type ItemOf<T> = Extract<T, unknown[]>[number];

export interface SettingsProps {
  /** The stack’s name, and the prefix of its SSM parameters. Default: discourse-instagram. */
  name?: SettingsInput['name'];
  /** The folder of a local ledger. This is the same as `--data`. */
  data?: SettingsInput['data'];
  /** For `ig-bridge run` on your own server: where Meta fetches the media, and where webhooks arrive. */
  selfHost?: {
    /** The public address, which may have a path. Your reverse proxy serves it. */
    url: NonNullable<SettingsInput['selfHost']>['url'];
    /** The host and port to which the proxy forwards. Default: 127.0.0.1:4781. */
    listen?: NonNullable<SettingsInput['selfHost']>['listen'];
  };
  /** The Discourse forum. */
  forum: {
    /** The forum’s address, with its subfolder if it has one. */
    url: NonNullable<SettingsInput['forum']>['url'];
    /** The forum’s address in caption links, or `none` for a forum that readers cannot reach. Default: `url`. */
    publicUrl?: NonNullable<SettingsInput['forum']>['publicUrl'];
    /** The user of an admin API key. Without a key the forum is read anonymously. */
    apiUsername?: NonNullable<SettingsInput['forum']>['apiUsername'];
    /** Other hosts, as `host` or `host:port`, that serve the forum’s uploads. */
    mediaHosts?: NonNullable<SettingsInput['forum']>['mediaHosts'];
    /** How often the forum is asked for new posts. Default: 1m, or 10m in `run` while the message bus is connected. */
    pollEvery?: NonNullable<SettingsInput['forum']>['pollEvery'];
    /** The most forum requests that finding posts may make in a minute. Default: 40, or 15 with a user key. */
    requestsPerMinute?: NonNullable<SettingsInput['forum']>['requestsPerMinute'];
    /** The profile fields, by name or id, that hold a member’s Instagram name and their consent. */
    userFields?: {
      handle?: NonNullable<NonNullable<SettingsInput['forum']>['userFields']>['handle'];
      consent?: NonNullable<NonNullable<SettingsInput['forum']>['userFields']>['consent'];
    };
  };
  /** The Instagram accounts, each under a name of your choice. */
  accounts: Record<string, {
    /** The id of the Instagram professional account. */
    id: SettingsInput['accounts'][string]['id'];
    /** The address of Meta’s Graph API. Default: https://graph.facebook.com. Older Instagram Login apps use https://graph.instagram.com. */
    graphUrl?: SettingsInput['accounts'][string]['graphUrl'];
    /** The version of Meta’s Graph API. Default: v27.0. */
    graphVersion?: SettingsInput['accounts'][string]['graphVersion'];
    /** Reach Instagram through the relay at this address, from a host that Meta cannot reach. */
    relayUrl?: SettingsInput['accounts'][string]['relayUrl'];
    /** The shortest time between two posts. Default: 15m. */
    minGap?: SettingsInput['accounts'][string]['minGap'];
    /** The most posts in a day. A scheduled post counts from its time slot. Default: 25. */
    dailyLimit?: SettingsInput['accounts'][string]['dailyLimit'];
    /** When posts may go out. Default: always. */
    hours?: {
      /** The days on which the publishing hours begin. Default: all. */
      days?: NonNullable<SettingsInput['accounts'][string]['hours']>['days'];
      /** When the hours begin. Default: 00:00. */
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
    /** After an unknown outcome, once the post is proven not to be live: try again, or hold it for a person. Default: retry. */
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
    /** Posts that match these are not selected by any rule of the account. */
    exclude?: {
      categories?: NonNullable<ItemOf<SettingsInput['rules']>['exclude']>['categories'];
      tags?: NonNullable<ItemOf<SettingsInput['rules']>['exclude']>['tags'];
      users?: NonNullable<ItemOf<SettingsInput['rules']>['exclude']>['users'];
    };
    /** `first` selects only a topic’s first post. `all` selects replies too. Default: first. */
    posts?: ItemOf<SettingsInput['rules']>['posts'];
    /** The lowest trust level that an author needs. Staff always pass. Default: 1, or 0 for the first post of a topic that `tags` selects. */
    minTrustLevel?: ItemOf<SettingsInput['rules']>['minTrustLevel'];
    /** How long a new post waits, so that its author can edit or delete it. Default: 5m. */
    delay?: ItemOf<SettingsInput['rules']>['delay'];
    /** A post that has waited longer than this goes to review. Default: 7d. */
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
    /** Publish from the restricted categories that `categories` names. This does not cover their subcategories. */
    allowPrivate?: ItemOf<SettingsInput['rules']>['allowPrivate'];
    /** A person approves the exact caption and pictures first. */
    approval?: ItemOf<SettingsInput['rules']>['approval'];
    /** Wait until the author agrees in the profile field that `forum.userFields.consent` names. */
    needsConsent?: ItemOf<SettingsInput['rules']>['needsConsent'];
    /** Ask the author in a personal message, unless their profile says yes. It needs DISCOURSE_API_KEY. */
    askConsent?: ItemOf<SettingsInput['rules']>['askConsent'];
    /** How to fit a picture whose aspect ratio Instagram does not accept. Default: pad. */
    fit?: ItemOf<SettingsInput['rules']>['fit'];
    /** The most photos, videos or text slides in one post. Default: 10. */
    maxPhotos?: ItemOf<SettingsInput['rules']>['maxPhotos'];
    /** `card` puts a title card before the photos, or makes it a reel’s cover. Default: photo. */
    cover?: ItemOf<SettingsInput['rules']>['cover'];
    /** For a post with no photo: publish a title card, set its text as `slides`, or skip the post. Default: card. */
    withoutPhoto?: ItemOf<SettingsInput['rules']>['withoutPhoto'];
    /** Invite the author as a collaborator, by the handle in `forum.userFields.handle`. */
    collaborate?: ItemOf<SettingsInput['rules']>['collaborate'];
    /** Also publish a story with the post’s title and credit. */
    story?: ItemOf<SettingsInput['rules']>['story'];
    /** A Liquid template for the caption. Default: title, excerpt, credit and short link. It can also use the post’s `fields` and `hashtags`. */
    caption?: ItemOf<SettingsInput['rules']>['caption'];
    /** A Liquid template for a comment under the post. */
    firstComment?: ItemOf<SettingsInput['rules']>['firstComment'];
    /** A word, or a list of words. A follower who comments one gets the forum link in a private reply. */
    linkOnComment?: ItemOf<SettingsInput['rules']>['linkOnComment'];
    /** Put the Instagram link in the topic. Default: off. */
    writeBack?: ItemOf<SettingsInput['rules']>['writeBack'];
    /** A Liquid template for each tag. When a live post’s topic gets the tag, the bridge writes this comment once, and takes the post off the link page. */
    whenTagged?: ItemOf<SettingsInput['rules']>['whenTagged'];
    /** What to do when a published post is deleted or hidden on the forum, or its author withdraws consent. Default: notify. */
    onRemoved?: ItemOf<SettingsInput['rules']>['onRemoved'];
  }>;
  /** How cards and pictures look. Default: the forum’s colours and logo. */
  brand?: {
    /** The background colour of cards and padding. Default: the forum’s header colour. */
    background?: NonNullable<SettingsInput['brand']>['background'];
    /** The colour of text. Default: the forum’s header text colour. */
    color?: NonNullable<SettingsInput['brand']>['color'];
    /** A picture file, relative to the settings. Default: the forum’s logo. */
    logo?: NonNullable<SettingsInput['brand']>['logo'];
    /** Font files, relative to the settings, for scripts that the bundled fonts lack. */
    fonts?: NonNullable<SettingsInput['brand']>['fonts'];
    /** Stamp each picture with its post’s code. */
    stampCode?: NonNullable<SettingsInput['brand']>['stampCode'];
  };
  /** The forum group whose members review and edit posts in forum messages. It needs DISCOURSE_API_KEY. */
  moderators?: SettingsInput['moderators'];
  /** The time zone of schedules and hours, and of the times that moderators type and read. Default: the account’s `hours.timeZone`, or UTC. */
  timeZone?: SettingsInput['timeZone'];
  /** The language of all that moderators, authors and followers read. Default: the forum’s. */
  language?: SettingsInput['language'];
  /** A YAML or JSON file, relative to the settings, that rewords messages or adds a language. The messages can also stand here. */
  messages?: SettingsInput['messages'];
  /** The wording of the question that `askConsent` sends, and of its two answers. */
  consentMessage?: {
    /** The words before the preview, in Markdown. Default: a short, friendly request in English. */
    question?: NonNullable<SettingsInput['consentMessage']>['question'];
    /** The reply that agrees. Default: yes, I agree. */
    yes?: NonNullable<SettingsInput['consentMessage']>['yes'];
    /** The reply that refuses. Default: no, thank you. */
    no?: NonNullable<SettingsInput['consentMessage']>['no'];
  };
  /** Who is told when the bridge needs a person. */
  alerts?: {
    /** The address that receives a deployed bridge’s alarms. */
    email?: NonNullable<SettingsInput['alerts']>['email'];
    /** The forum group that receives a message when a person is needed. */
    forumGroup?: NonNullable<SettingsInput['alerts']>['forumGroup'];
  };
  /** The webhooks for which the deployed stack gets a public address. Default: none. */
  webhooks?: SettingsInput['webhooks'];
  /** How Meta fetches media. Use `cloudfront` if its crawler refuses S3’s addresses. Default: presigned. */
  mediaDelivery?: SettingsInput['mediaDelivery'];
  /** The publisher’s memory in MB, from 512. The limits for pictures follow from it. Default: 2048. */
  publisherMemory?: SettingsInput['publisherMemory'];
  /** The most waiting jobs for each account. Default: 5000. */
  maxBacklog?: SettingsInput['maxBacklog'];
}
