import type { Catalogue } from '../reason.ts';

/** What moderators read in place of the sentences that name a setting or a command. */
export default {
  loginRequired: 'The post is not public: the forum requires login.',
  privateNeedsKey: 'The bridge has no key for private categories.',
  noPrivateRule: 'The post is not public.',
  tooOldForLikes: 'The post is too old for its likes to count.',
  stale: 'It has waited for a long time, and may be stale.',
  willBeStale: 'It has waited for a long time, so it will go to review.',
  profileUnreadable: 'The consent in the profile of {username} cannot be read. Please tell whoever runs the bridge.',
  stranded: 'Its Instagram account has been replaced. Please tell whoever runs the bridge.',
  crashed: 'The last one did not finish.',
  photosElsewhere:
    '{count, plural, one {# photo was} other {# photos were}} left out: on {hosts}. Whoever runs the bridge can allow {hostCount, plural, one {that site} other {those sites}}.',
  photosBeyondLimit:
    '{count, plural, one {# photo was} other {# photos were}} left out: the carousel has room for {room}.',
  videosBeyondLimit:
    '{count, plural, one {# video was} other {# videos were}} left out: the carousel has room for {room}.',
  textBeyondLimit: 'The text from “{start}” on was left out of the slides: the carousel has room for {room}.',
  tooDeep: 'The end of the post was left out, because its parts are nested more than {depth} levels deep.',
  followUpsGivenUp: 'A step that follows publishing was given up after two days. Please tell whoever runs the bridge.',
  whisperIsPublic:
    'The link was sent as a whisper, but the forum made it a public reply: {url}. Delete that reply if members should not see it, and tell whoever runs the bridge.',
} satisfies Catalogue;
