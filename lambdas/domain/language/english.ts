import { COMMANDS } from './catalogues/commands.ts';
import { EDITS } from './catalogues/en-edits.ts';
import { REPLY_PROBLEMS } from './catalogues/en-replies.ts';
import { REPORT_AND_MENTIONS } from './catalogues/en-report.ts';
import { THREADS } from './catalogues/en-threads.ts';
import { PUBLIC } from './catalogues/public.ts';

/**
 * The sentence for each reason, as an ICU message. The ledger stores the codes, so a code and its placeholders never
 * change their meaning. A branch of a plural needs a space or a `#`, which tells it from a placeholder in the types.
 */

const SELECTION = {
  selected: 'Selected.',
  inDelay: 'Waiting out the rule’s delay, for edits.',
  picked: 'Picked as the most-liked post.',
  backfilled: 'Queued by backfill.',
  unread: 'The forum did not show this post properly, so the bridge will read it again.',
  cameBack: 'The post can be published again.',
  linkedFromInstagram: 'Instagram has a post that links to it.',
  movedFrom: 'Moved from the account id {accountId}.',
  movedTo: 'Moved to the account "{account}".',
} as const;

const SKIPS = {
  postIs: 'The post is {what}.',
  topicIs: 'The topic is {what}.',
  deleted: 'deleted',
  hidden: 'hidden',
  unlisted: 'unlisted',
  whisper: 'a whisper',
  moderatorNotice: 'a moderator’s notice',
  systemNotice: 'a system notice',
  irregularPost: 'not a regular post',
  irregularTopic: 'not a regular topic',
  personalMessage: 'a personal message',
  ownPost: 'the bridge’s own',
  conversation: 'The post is the bridge’s own, or a command to the bridge.',
  loginRequired: 'The post is not public: the forum requires login, and no rule with allowPrivate names its category.',
  notPublic:
    'The post is not public: an anonymous visitor cannot read it. It is deleted, hidden, in a restricted category, or does not exist.',
  privateNeedsKey: 'A rule with allowPrivate needs DISCOURSE_API_KEY.',
  noPrivateRule: 'The post is not public, and no rule with allowPrivate takes it.',
  idReused: 'The post is gone, and its id now belongs to another post. The forum was probably restored from a backup.',
  excludedTag: 'The rules exclude the tag "{tag}".',
  excludedUser: 'The rules exclude the user {username}.',
  excludedCategory: 'The rules exclude the category "{category}".',
  noRule: 'The account "{account}" has no rule.',
  noRuleForCategory: 'No rule covers the category "{category}".',
  lacksTag: 'The topic lacks the tag {tags}.',
  isReply: 'It is a reply, and the rule takes first posts only.',
  lowTrustLevel: 'The author’s trust level is {level}, and the rule asks for {min}.',
  tooOldForLikes: 'The post is older than the rule’s likes.within.',
  tooFewLikes: 'The post has {likes, plural, one {# like} other {# likes}}, and the rule asks for {min}.',
  notPicked: 'The rule picks the most-liked post for each time slot, and has not picked this one.',
  pickLacksConsent: 'The author has not agreed in their profile, so the next best post takes the time slot.',
  pickIsGone: 'The post was hidden or deleted before its time slot.',
  noPhoto: 'The post has no photo.',
  nothingToShow: 'The post has no photo and no words of its own to show.',
  publishedBefore: 'This very content has been published before.',
  notRepublished: 'It was not published again.',
  movedCopy: 'A moderator’s move copied it: it is the same post as {postId}.',
} as const;

const REVIEWS = {
  approvalRule: 'Its rule asks for a person’s approval.',
  stale: 'It has waited longer than maxWait, and may be stale.',
  late: 'It could only be selected more than a week after it was written, and may be out of date.',
  changedAfterApproval: 'The post was changed after it was approved.',
  drawingChanged:
    'The pictures would now look different from those that were approved, because the fit, colours, logo or fonts have changed.',
  editedBy: 'Edited by {names}.',
  authorChanged: 'The author was {before}, and is now {after}.',
  templateChanged: 'Whoever runs the bridge changed the template, or what goes into a post.',
  surroundingsChanged: 'The topic’s tags, category or date, the author’s profile or the forum’s name has changed.',
  ownLookChanged: 'That change came from whoever runs the bridge.',
  forumLookChanged: 'That change came from the forum’s admins.',
  changedAfterChoice: 'The post was changed after it was chosen for Instagram.',
  changedAfterEdit: 'The forum post was changed after it was edited for Instagram. The edits are kept.',
  editedAfterApproval: 'It was edited after it was approved.',
  approvalCancelled: 'Its earlier approval no longer counts.',
  askedAgain: 'A moderator asked to publish it again.',
  mentioned: 'A moderator suggested it for Instagram.',
  taggedAgain: 'The post was rejected, and has been tagged again since.',
  sameIdAndPictures:
    'It may be on Instagram already. A post with the same id and the same pictures went out with an earlier date.',
  authorWrote: 'Its author wrote to the bridge, and may not want it to go out like this.',
  moderatorWrote: '{name} wrote something about it that the bridge does not understand, which may be an objection.',
  replyChanged: 'A reply by {name} about it was edited or deleted.',
  ledgerRestored:
    'The bridge’s records went back to an earlier state. Since then, this post may have been rejected, taken down or published with another caption. Look at Instagram before you approve it.',
  eventOver: 'Its event is over.',
  timeRemoved: 'Its chosen time was removed, so it would go out sooner than planned.',
  timePassed: 'Its chosen time has passed, and was removed.',
  manyTagged: 'Many old topics got the tag "{tag}" at once.',
  exclusionRemoved: 'The excluded tag "{tag}" is gone from the forum, or from several topics at once.',
  exclusionUnreadable:
    'The excluded {kind} "{name}" can no longer be read, so the bridge cannot tell whether the post is excluded.',
  possibleCopy: 'It may be a moderator’s copy of post {postId}, which has the same author and date.',
  contest:
    'It is number {place} among its topic’s most-liked entries, with {likes, plural, one {# like} other {# likes}}.',
} as const;

const CONSENT = {
  noProfileConsent: '{username} has not consented in their profile.',
  profileUnreadable:
    'The consent in the profile of {username} cannot be read. The forum may hide profiles or this field from the bridge. Run `ig-bridge doctor`.',
  willAsk: '{username} will be asked for consent.',
  askedToday: 'Waiting to ask {username} for consent, because a member is asked at most once a day.',
  awaitsAnswer: 'Waiting for {username} to answer the request for consent.',
  agreed: '{username} agreed.',
  refused: '{username} does not want this post on Instagram.',
  yesCancelled: 'The reply in which {username} agreed no longer counts.',
  unanswered: '{username} did not answer the request for consent.',
  noAuthor: 'The post has no author who could be asked for consent.',
  cannotAsk: '{username} could not be asked for consent.',
  questionFailed: 'The request to {username} for consent could not be sent or read.',
  threadInUse: 'Another worker is reading it.',
  wroteToBridge: '{username} wrote to the bridge.',
} as const;

const WAITS = {
  turn: 'Waiting for its turn.',
  postsAhead: '{count, plural, one {# post is} other {# posts are}} ahead of it.',
  paused: 'The account "{account}" is paused.',
  stopped: 'The account is stopped.',
  stopToken: 'The bridge’s access to Instagram is missing or has ended.',
  stopPermission: 'The bridge lacks a permission on Instagram.',
  stopBlocked: 'Instagram has blocked the account for a while, for suspected spam or a broken rule.',
  stopRestricted: 'Instagram has restricted the account. Sign in to its app and follow the steps there.',
  stopSetup: 'Something in the bridge’s set-up is wrong.',
  forumFails: 'The bridge cannot read the forum or its files.',
  serviceFails: 'A service that the bridge needs is not working.',
  instagramFails: 'Instagram is not working as it should.',
  instagramLimits: 'One of Instagram’s limits is reached for now.',
  instagramCannotFetch: 'Instagram could not fetch the file from the bridge.',
  comparingLedger: 'The ledger went back, and the bridge first compares it with Instagram.',
  dailyLimit: 'The daily limit of {limit} posts is reached.',
  minGap: 'The account keeps a gap after its last post.',
  gapBeforeTimeSlot: 'The account keeps a gap before a scheduled post.',
  hours: 'The account publishes only within its hours.',
  slotTaken: 'Another post is being published.',
  slotInDoubt: 'Waiting until it is clear whether "{title}" is on Instagram.',
  timeSlot: 'Waiting for a time slot of its rule’s schedule.',
  noSchedule: 'Its rule has no schedule any more.',
  unknownSchedule: 'Its schedule is no longer in the settings. Today’s rules will be applied to it in a few minutes.',
  timeChosen: 'A person chose its time.',
  chosenTime: 'Waiting for the time that a person chose.',
  stranded: 'Its account id is no longer in the settings. `ig-bridge retry` moves the job to a present account.',
  willBeStale: 'It has waited longer than maxWait, so it will go to review.',
  needsNobody: 'It no longer needs an approval or a consent.',
  processing: 'Instagram is processing the upload.',
  exclusionInDoubt: 'An exclusion cannot be read.',
  consentJustWithdrawn: 'The author’s consent was just withdrawn.',
  authorJustWrote: 'The author has just written to the bridge.',
  justEdited: 'The post was just edited.',
  inboxUnreadable: 'Replies to the bridge cannot be read, so nothing is published: someone may have said no.',
  readingInbox: 'The bridge first reads what people have written to it.',
  readingAuthor: 'The bridge first reads what the author has written to it.',
  readingThread: 'The bridge first reads the new replies about it.',
  threadUnreadable: 'The replies about it cannot be read.',
} as const;

const PUBLISHING = {
  sent: 'Sent to Instagram.',
  published: 'Published.',
  publishedWithoutCaption: 'Published, but Instagram left out the caption.',
  publishedUnconfirmed: 'Published, though Instagram did not say so at first.',
  earlierTryIsLive: 'An earlier try turned out to be live.',
  alreadyLive: 'It is on Instagram already, so it was not published again.',
  gaveUp: 'Gave up after {attempts} attempts.',
  crashed: 'The last one crashed or ran out of time; see the logs.',
  notPublished: 'It did not go out.',
  findingOut: 'Finding out whether it went live.',
  noSign: 'Instagram shows no sign that the post went out.',
  mayBeLive: 'The post may or may not be live.',
  checksCrashed: 'The post may be live, and each try to find out has crashed.',
  pleaseResolve: 'Look at the account, then resolve the job as published or not.',
  statusUnreadable: 'The upload’s status cannot be read.',
  listUnreadable: 'The account’s posts cannot be read.',
  similarPost: 'The account has a post from that time which could be this one.',
  quotaUnreadable: 'Instagram’s count of publications cannot be read.',
  countedInQuota: 'Instagram has counted a publication since then.',
  notShownYet: 'So far it does not show.',
} as const;

const DECISIONS = {
  requested: 'A person asked for it.',
  overruled: 'The rules would not have selected it.',
  approved: 'Approved.',
  rejected: 'Rejected by a person.',
  withdrawn: 'A person withdrew it.',
  retried: 'A person asked for another try.',
  editsReset: 'Reset the edits.',
  edited: 'Changed the {parts}.',
  caption: 'caption',
  comment: 'comment',
  firstComment: 'first comment',
  slides: 'slides',
  time: 'time',
  foundLive: 'A person found it on Instagram.',
  foundUnpublished: 'A person found that it did not go out.',
  unconfirmed: 'Instagram does not confirm this.',
  resolutionUndone: 'A person undid the answer. The post may or may not be live.',
  takeDown: 'A person asked to take it down.',
  kept: 'A person decided that it stays up.',
  foundGone: 'A person found it off Instagram.',
} as const;

const REMOVALS = {
  consentWithdrawn: 'The author has withdrawn their consent.',
  consentUnreadable: 'The author’s consent can no longer be read.',
  leftForum: 'The post is no longer on the forum.',
  idTaken: 'Another post now has its id, as happens when the forum is restored from a backup.',
  authorAnonymised: 'The author’s account has been anonymised.',
  pictureRemoved: 'A picture or video that is on Instagram has been removed from the forum post.',
  pictureIsBack: 'The picture or video is back in the forum post.',
  backOnForum: 'The post is back on the forum.',
  causeUnsure: 'The cause may be the forum or the settings, and not the post.',
  mayBeRestore:
    'The bridge cannot tell whether the post was deleted, or lost when the forum was restored from a backup.',
  forumEmpty: 'The forum shows no posts at all.',
  categoryGone: 'The bridge can no longer see the post’s category.',
  manyGone: 'Several posts have gone within a week.',
  deleting: '{why} Taking it off Instagram.',
  stillLive: '{why} It is still on Instagram.',
  removed: '{why} It is off Instagram.',
  notDeleted: '{why} Instagram has not deleted it. {problem} Delete it in the app.',
  storyNotDeleted: '{why} The post is off Instagram, but its story is not. {problem} Delete the story in the app.',
  noMediaId: 'Its media id is unknown.',
} as const;

const NOTES_ON_WORDS = {
  leftOutOfText: 'Left out of the text: {parts}.',
  chatTranscript: 'a chat transcript',
  linkPreview: 'a link preview',
  quote: 'a quote',
  detailsBlock: 'a details block',
  spoiler: 'a spoiler',
  struckText: 'struck-out text',
  codeBlock: 'code',
  formula: 'a formula',
  longAddress: 'a long web address',
  unfinishedUpload: 'an unfinished upload',
  sectionHeading: 'a heading',
  footnote: 'a footnote',
  attachment: 'an attached file',
  audio: 'a sound recording',
  dateRepetition: 'how often a date repeats',
  emptyPollOptions: 'poll options without words',
  linkedTopicNotice: 'the opening link to another topic',
  notificationLine: 'a line that only notifies members',
  embedNotice: 'the small print that links to the original article',
  signatureLeftOut: 'A signature was left out. It begins {start}.',
  pointersLeftOut:
    'Words that point to something that is not published were left out: {quotes}{more, plural, =0 {} other { and # more}}.',
  tooDeep: 'The post’s HTML nests more than {depth} levels deep. Everything after that point was left out.',
  eventUnreadable: 'The event was left out, because its date cannot be read.',
  eventNextDate: 'The event repeats. Only its next date is given.',
  eventFirstDate: 'The event repeats. Only its first date is given.',
  eventClosed: 'The event is closed on the forum.',
  eventLinkLeftOut: 'The event’s link was left out.',
  hashtagsCut: 'Only the first {limit} of {count} hashtags in the {part} were kept.',
  mentionsCut: 'Only the first {limit} of {count} mentions in the {part} were kept.',
  textShortened: 'The post’s text was shortened to fit the {part}.',
  excerptOnly: 'The post is long, so the caption has only an excerpt of it.',
  phoneNumber: 'The caption seems to hold a phone number.',
  handleUnreadable: 'The author’s profile is hidden, so their Instagram handle cannot be used, and nobody is tagged.',
  invalidHandle: 'The author’s Instagram field does not hold a single valid handle, so nobody is tagged.',
} as const;

const NOTES_ON_SLIDES = {
  uploadsMissing: '{count, plural, one {# upload was} other {# uploads were}} left out: missing on the forum.',
  picturesBroken:
    '{count, plural, one {# picture was} other {# pictures were}} left out: broken or too large on the forum.',
  picturesLinked:
    '{count, plural, one {# picture or video was} other {# pictures or videos were}} left out: linked from another site, and not uploaded.',
  picturesHidden:
    '{count, plural, one {# picture or video was} other {# pictures or videos were}} left out: hidden in a spoiler or a folded section.',
  picturesAttached:
    '{count, plural, one {# picture or video was} other {# pictures or videos were}} left out: attached as a file, and not shown in the post.',
  noUsablePicture:
    '{why} No picture or video of this post can go out. The author can upload a JPEG or PNG photo or an MP4 video into the post. Or a moderator can choose a card, with “{CARD}” and its headline. Then retry.',
  cardChosen: 'An edit puts a card in the place of the post’s pictures and videos.',
  storyUndrawable: 'The story cannot be drawn, so the post goes out without it.',
  picturesAnimated:
    '{count, plural, one {# animated picture was} other {# animated pictures were}} left out: Instagram would show only its first frame.',
  picturesTooSmall:
    '{count, plural, one {# picture was} other {# pictures were}} left out: under 320 px wide, or wider than 3.8:1.',
  photosElsewhere:
    '{count, plural, one {# photo was} other {# photos were}} left out: on {hosts}. If the forum keeps its uploads there, add {hostCount, plural, one {the host} other {the hosts}} to forum.mediaHosts.',
  videosUnsupported:
    '{count, plural, one {# video was} other {# videos were}} left out: Instagram takes only MP4, M4V and MOV.',
  photosBeyondLimit:
    '{count, plural, one {# photo was} other {# photos were}} left out: the carousel has room for {room} (see maxPhotos).',
  videosBeyondLimit:
    '{count, plural, one {# video was} other {# videos were}} left out: the carousel has room for {room} (see maxPhotos).',
  textBeyondLimit:
    'The text from “{start}” on was left out of the slides: the carousel has room for {room} (see maxPhotos).',
  pollCut: 'The card shows {shown} of the poll’s {count} options.',
  uploadUnusable: 'An upload was left out.',
  fileCard: 'The card',
  filePicture: '{count, plural, =1 {The picture} other {Picture {number} of #}}',
  fileVideo: '{count, plural, =1 {The video} other {Video {number} of #}}',
  fileNamed: '{file} (“{name}”)',
  fileProblem: '{file}: {why}',
  fileFormat: '{file} is in the {format} format, which cannot go out.',
  fileDamaged: '{file} is damaged or cannot be read. Replace the file.',
  fileTooLarge: '{file} is too large. Use a smaller copy.',
  fileUnfetched: '{file} could not be fetched from the forum. It may be missing or private.',
  videoEncoding: '{file} cannot go out as it was saved. Export it again as an MP4 with H.264.',
  videoLength: '{file} is too short or too long ({length}). Instagram takes 3 seconds to 15 minutes.',
  instagramRefusesPicture: 'Instagram does not accept the picture’s size or shape.',
  instagramRefusesVideo:
    'Instagram does not accept the video. Export it again as an MP4 with H.264 and AAC. In a carousel, the limit may be 60 seconds.',
  cardCharacters: 'The card cannot be drawn, because no font has these characters: {characters}',
  cardAfterFailure: 'It has a new card now, and has not been tried with that card yet.',
  excessFrameRate: '{frameRate} frames a second (the limit is {min} to {limit})',
  excessWidth: '{width} × {height} pixels (the limit is {limit} wide)',
  excessShape: 'a shape wider than {limit}:1',
  excessBitRate: '{megabits} Mbit/s (the limit is {limit})',
  excessChroma: '{chroma} colour instead of 4:2:0',
  excessInterlacing: 'an interlaced picture',
  excessSoundCodec: '{codec} sound instead of AAC',
  excessChannels: '{count} sound channels (the limit is 2)',
  excessSampleRate: 'sound at {kilohertz} kHz (the limit is 48)',
  videoBeyondLimits: '{video} has {excesses}. Instagram may convert it or refuse it.',
  videoSilent: '{video} has sound in a format that cannot be copied, so it goes out silent.',
  videoMuted: '{video} has its sound switched off in the file, so it goes out silent.',
  videoSoundLonger:
    '{video} has sound for {seconds} seconds after its picture ends. All of it is sent, but Instagram may cut it.',
  videoLongForCarousel:
    '{video} is longer than {limit} seconds. Instagram may refuse it in a carousel, and then the whole post fails.',
  videoCropped: '{video} has a different shape from the carousel, so Instagram will crop it.',
  videoTrimmed: '{video} was trimmed between two key frames, so it starts {seconds} seconds later than on the forum.',
  chosenSlidesGone: 'None of the chosen slides is in the post any more, so all slides are shown.',
  chosenSlideGone: 'A chosen slide is no longer in the post.',
  slidesDropped: 'An edit leaves {count, plural, one {out slide} other {out slides}} {numbers} of {total}.',
} as const;

const NOTES_ON_PUBLICATIONS = {
  collaboratorIsAccount: '@{handle} is the account that publishes the post, so nobody is invited.',
  collaboratorMayBeAccount: 'If @{handle} is the account that publishes the post, nobody is invited.',
  collaboratorRefused:
    'Instagram refused @{handle} as a collaborator, so nobody is invited. The handle may be wrong or private.',
  commentRefused: 'Instagram did not take the comment “{text}”.',
  commentUnconfirmed: 'The comment “{text}” may be missing. It is not sent again, so please look in the Instagram app.',
  commentNeedsLivePost: 'Only a post that is on Instagram has comments.',
  commentsWaitForNewPost:
    'Comments must wait until the new post is published or rejected. Until then, please use the Instagram app.',
  commentIsEmpty: 'The comment is empty.',
  noSuchComment: 'I have no comment {number}. It may be deleted or too old. Please look in the Instagram app.',
  commentIsHidden: 'Comment {number} is hidden.',
  hidingRefused: 'Instagram did not let me hide comment {number}. Please look in the Instagram app.',
  commentMayBeMissing: 'The first comment may be missing.',
  linkNotWritten: 'The link was not put in the topic.',
  linkInReviewQueue: 'The reply with the link waits in the forum’s review queue.',
  whisperIsPublic:
    'The link was sent as a whisper, but the forum made it a public reply: {url}. Delete that reply if members should not see it. Check "whispers allowed groups" on the forum, or turn writeBack off.',
  followUpsGivenUp: 'Given up after two days: {names}.',
  stepsMayBeDone:
    'The bridge’s records went back, so it sent no story, first comment or link that it may have sent already.',
  noStory: 'No story was published.',
  storyOutdated: 'The forum post or the settings changed after the post went out.',
  storyRefused:
    'Instagram refused it. Only Business accounts can post stories through the API, and Creator accounts cannot. Instagram said:',
  storyPostGone: 'The post is no longer on Instagram.',
  storyGivenUp: 'The bridge gave up after {attempts} attempts.',
  storyTooLate: 'A pause, Instagram’s quota or an outage held it up for two days.',
  storyUnconfirmed:
    'Instagram did not confirm the story, so it may be missing. It is not sent again, and the bridge cannot delete it.',
  storyMayRemain:
    'The bridge cannot take its story down. If the story is still on Instagram, delete it in the app. It expires after 24 hours.',
} as const;

export const ENGLISH = {
  /** Words that the bridge does not choose here, such as the message of an error. */
  text: '{text}',
  /** A sentence that release 0.1 or 0.2 stored. */
  other: '{text}',
  ...SELECTION,
  ...SKIPS,
  ...REVIEWS,
  ...CONSENT,
  ...WAITS,
  ...PUBLISHING,
  ...DECISIONS,
  ...REMOVALS,
  ...NOTES_ON_WORDS,
  ...NOTES_ON_SLIDES,
  ...NOTES_ON_PUBLICATIONS,
  ...COMMANDS,
  ...PUBLIC,
  ...REPLY_PROBLEMS,
  ...EDITS,
  ...REPORT_AND_MENTIONS,
  ...THREADS,
} as const;
