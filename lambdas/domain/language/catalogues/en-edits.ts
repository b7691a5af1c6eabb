/** The small edits, and why an edit or a decision is refused. All messages are plain text. */

/** These go into `edited`: "Changed the hashtags, card." */
const PARTS = {
  editedHashtags: 'hashtags',
  editedCard: 'card',
  editedAlts: 'alt text',
  editedFit: 'fit of the photos',
  editedStory: 'story',
} as const;

const NOTES = {
  altEdited: 'An edit gives slide {number} the alt text “{text}”.',
  altRemoved: 'An edit removes the alt text of slide {number}.',
  fitPadded: 'An edit shows the photos whole, on a plain background.',
  fitBlurred: 'An edit shows the photos whole, on a blurred background.',
  fitCropped: 'An edit crops the photos to fill the frame.',
  storyDropped: 'An edit leaves out the story.',
  editedCardGone: 'The edited card is no longer in the post.',
  addedHashtagsLeftOut: 'The caption has no room for these added hashtags: {hashtags}',
} as const;

const REFUSED_EDITS = {
  editIsEmpty: 'Say what to change.',
  editTooLate: 'It has already gone out, so the edit was not saved.',
  editNotPossible: 'The post cannot be edited now.',
  editedCaptionEmpty: 'The caption is empty.',
  editedTextTooLong: 'The {part} has {count} characters, and Instagram allows {limit}. Shorten it by {excess}.',
  editedTextHashtags: 'The {part} has {count} hashtags, and Instagram allows {limit}. Remove {excess}.',
  editedTextMentions: 'The {part} has {count} mentions, and Instagram allows {limit}. Remove {excess}.',
  noSlideKept: 'Keep at least one slide.',
  slideListedTwice: 'List each slide only once.',
  noSuchSlide: 'There is no slide {number}. The post has {count, plural, =1 {only slide 1} other {slides 1 to #}}.',
  slidesRenumbered: 'Its slides may have other numbers now, so look at it again.',
  noHashtagGiven: 'Give at least one hashtag.',
  notAHashtag: '“{word}” cannot be a hashtag. Use only letters, digits and _.',
  noRoomForHashtags:
    'The caption would have {count} hashtags, and Instagram allows {limit}. Add fewer, or change the whole caption.',
  noLengthForHashtags:
    'The caption would have {count} characters, and Instagram allows {limit}. Add fewer hashtags, or shorten the caption.',
  noCardToEdit: 'The post shows no card and no cover, so there are no words to change on a picture.',
  cardHeadlineMissing: 'The card needs a headline. Write it on the first line.',
  cardHeadlineTooLong: 'The headline does not fit on the card. Shorten the first line.',
  cardTextTooLong: 'The text does not fit on the card. Shorten the text or the headline.',
  cardNotDrawable: 'The card cannot be drawn, because the fonts lack some of its characters. Use other characters.',
  videoHasNoAlt: 'Slide {number} is a video, and Instagram takes no alt text for a video.',
  noPhotoToFit: 'The post shows no photo, so there is nothing to fit.',
  noStoryToDrop: 'The post has no story, so there is none to leave out.',
  chosenTimeInPast: 'That time is in the past. Choose a later one.',
  chosenTimeTooFar: 'That time is more than a year away. Check the year.',
} as const;

const REFUSED_DECISIONS = {
  changedSinceShown: 'The post has changed since it was shown.',
  lookAtItAgain: 'Look at it again.',
  notApprovedYet: 'It is not approved yet.',
  cannotBeApproved: 'It cannot be approved.',
  cannotBeRejected: 'It cannot be rejected.',
  cannotBeRetried: 'It cannot be retried.',
  cannotBeEdited: 'It cannot be edited.',
  cannotBeResolved: 'It cannot be resolved.',
  cannotBeMoved: 'It cannot be moved.',
  notAPermalink: 'The link must be the post’s address, such as https://www.instagram.com/p/ABC123/.',
  instagramShowsIt:
    'Instagram shows that "{title}" was published, so it is not sent again. Say that it is live instead.',
  requestNeedsAgain: 'Post {postId} has been published before. If it has been edited since, use --again.',
  requestIsRepeat: 'Post {postId} has been published with this very content. Edit it first.',
} as const;

/** `{job}` is `jobByTitle` or `jobByNumber`. */
const JOB_STATES = {
  jobByTitle: '"{title}"',
  jobByNumber: 'Post P{postId}',
  jobIsWaiting: '{job} is waiting.',
  jobIsInReview: '{job} is in review: approve or reject it.',
  jobIsPublishing: '{job} may or may not be live: the bridge is finding out.',
  jobIsPublished: '{job} is published.',
  jobIsSkipped: '{job} is skipped.',
  jobHasFailed: '{job} has failed: retry or reject it.',
  jobIsHeld: '{job} is held, and may be live: look at the account, then use resolve.',
  jobIsRemoved: '{job} is removed.',
} as const;

export const EDITS = { ...PARTS, ...NOTES, ...REFUSED_EDITS, ...REFUSED_DECISIONS, ...JOB_STATES } as const;
