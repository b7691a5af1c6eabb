/** The messages to moderators and authors, in Markdown. Their values are escaped already. */

const PREVIEWS = {
  threadTitle: 'For Instagram:',
  threadTitleById: 'For Instagram: post {postId}',
  threadAbout: 'This is about {post} by {author}, for Instagram.',
  threadAboutAccount: 'This is about {post} by {author}, for the Instagram account {account}.',
  slideLabel: '**Slide {number}**',
  coverLabel: '**Cover of the reel**',
  storyLabel: '**Story**',
  captionLabel: '**Caption**',
  firstCommentLabel: '**First comment**',
  collaboratorLabel: '**Invited as a collaborator:** {handle}',
  chosenTimeLabel: '**Chosen time:** {time}',
  notesLabel: '**Please note**',
  changeLabel: '**The post has changed on the forum.**',
  titleWas: 'The title was:',
  titleIs: 'The title is now:',
  linesRemoved: 'Removed:',
  linesAdded: 'Added:',
  uploadsChanged: 'Its pictures or videos have changed.',
  picturesMissing: '**I cannot show the pictures, so it cannot be approved here.** {problem}',
  altSlide: 'Slide',
  altVideo: 'Video',
  altCover: 'Cover',
  altStory: 'Story',
  picturesMissingHelp:
    'Reply `{REJECT}`, or `{SLIDES}` with the numbers of the good slides. If the post is fixed, reply `{APPROVE}` to see it again.',
  previewRefused:
    'The forum did not let me show [this post]({url}) here, perhaps because of a blocked word. It cannot be approved without a preview, so please change it with `{CAPTION}`, reply `{REJECT}`, or ask whoever runs the bridge.',
  warningRefused: 'There is also a warning about it, which whoever runs the bridge can read.',
  warningAuthorWrote: 'The author, {username}, wrote to the bridge:',
  warningPostChanged: 'The post has changed on the forum. Instagram still shows the earlier version.',
  warningDeadLink:
    'I could not correct my reply in the topic, which links to the deleted Instagram post. Please delete that reply.',
  warningCaptionMissing:
    'Instagram published the post without its caption. Please edit the post in the Instagram app, and paste this:',
  warningPublishedTwice:
    'The post is on Instagram twice, because an earlier try went live after all. Please delete the other copy in the Instagram app.',
  commentsHeading: '**New comments on Instagram**',
  commentNotShown: '(I cannot show this one here.)',
  commentsLeftOut: 'There are more new comments than fit here. These are the newest.',
  toAnswerComment:
    'To answer in public, reply `{REPLY} {number}: Your own words`. To hide one, reply `{HIDE_COMMENT} {number}`.',
  seeCopy: '[See that copy]({url})',
  seeReply: '[Open the topic]({url})',
  seeOnInstagram: '[See it on Instagram]({url}).',
} as const;

const CHOICES = {
  pollApprove: '✅ Publish it',
  pollReject: '❌ Do not publish it',
  pollLive: '✅ It is on Instagram',
  pollNotLive: '❌ It is not on Instagram',
  pollYes: '✅ Yes, share it',
  pollNo: '❌ No, do not share it',
  trialTitle: 'A test of the Instagram bridge',
  trialText:
    '**This is only a test, and needs no answer.** Nothing from this message goes to Instagram. I do not respond to votes or replies here, and you may delete the message.',
  trialPoll: 'The poll only tests whether I can read a vote. It decides nothing.',
  trialYes: '✅ I can see the picture',
  trialNo: '❌ I cannot see the picture',
  repliesSummary: 'Change it, or answer in words',
  repliesHeading: '**Reply to this message with one of these:**',
  repliesList: `- \`{APPROVE}\` publishes it as shown.
- \`{REJECT}\` keeps it off Instagram.
- \`{CAPTION} Your own words\` replaces the whole caption.
- \`{HASHTAGS} #one #two\` adds hashtags.
- \`{FIRST_COMMENT} Your own words\` sets the first comment.
- \`{SLIDES} 2, 1\` puts the slides in that order, and drops the others. \`{SLIDES} 2 {ONLY}\` keeps one.
- \`{CARD} Your own words\` rewrites the card. The first line is the headline.
- \`{ALT} 2: Your own words\` describes slide 2 for people who cannot see it.
- \`{FIT} {CROP}\` fills the frame. \`{PAD}\` and \`{BLUR}\` keep the whole picture.
- \`{NO_STORY}\` leaves out the story.
- \`{AT} {EXAMPLE_TIME}\` chooses the time.
- \`{RESET}\` undoes all such changes.

Your changes are only for Instagram. The forum post stays as it is. If the forum refuses a reply as too similar to your last one, write \`approve P{postId}\` or \`reject P{postId}\`.`,
  repliesShort: 'Reply `{APPROVE}` or `{REJECT}`, or change it with `{CAPTION}`, `{SLIDES}` or `{AT}`.',
} as const;

const STATES = {
  soon: '**within a few minutes**',
  onDate: '**on {time}**',
  ifResumed: '{when} if publishing is resumed now',
  goesOut: 'It goes out {when}.',
  goesOutLater: 'It goes out later.',
  goesOutAfterConsent: 'It goes out once {username} has agreed.',
  goesOutIfApproved: 'If you approve it now, it goes out {when}.',
  goesOutLaterIfApproved: 'If you approve it now, it goes out later.',
  goesOutAfterConsentIfApproved: 'If you approve it now, it goes out once {username} has agreed.',
  askingInMessage: 'I ask for that in a personal message.',
  stateReview: '**It needs a moderator’s approval.**',
  stateMayRepeat: '**It may repeat a post that is already live:** {post}.',
  earlierPostStays:
    '**The earlier post is still on Instagram, and stays there.** To replace it, reply `{UNPUBLISH}` first, and then `{PUBLISH_AGAIN}`.',
  stateApproved: '**Approved.**',
  stateApprovedBy: '**Approved by {name}.**',
  stateAgreed: '**{username} has agreed.**',
  statePreviewFollows: '**I will show it here again in a moment, for approval.**',
  stateSent: '**It has been sent to Instagram.** The link will follow.',
  stateLive: '**It is on Instagram.**',
  stateDeleting: '**It is being taken off Instagram.**',
  stateOverstaying: '**It should come off Instagram, and is still there.**',
  stateAsksTakeDown: '**Should it come off Instagram?**',
  stateNotDeleted: 'Instagram did not let me delete it, so please delete it in the Instagram app.',
  stateStoryNotDeleted: 'Instagram did not let me delete its story, so please delete it in the Instagram app.',
  stateRemoved: '**It has been taken off Instagram.**',
  stateFailed: '**It could not be published.**',
  stateReadyToRetry: '**It is ready for another try.** To try again, reply `{RETRY}`. To give up, reply `{REJECT}`.',
  stateSkipped: '**It will not go to Instagram.**',
  stateRejected: '**Rejected.** It will not go to Instagram.',
  stateRejectedBy: '**Rejected by {name}.** It will not go to Instagram.',
  stateHeld:
    '**I cannot tell whether it reached Instagram.** No other post goes out on this account until a moderator answers.',
  toStop: 'To stop it, reply `{REJECT}`.',
  toComment: 'To write under it, reply `{COMMENT} Your own words`.',
  toTakeDown: 'To take it down, reply `{UNPUBLISH}`.',
  toRetry: 'When that is fixed, reply `{RETRY}`. To give up, reply `{REJECT}`.',
  toAskAgain: 'To ask again, reply `{RETRY}`.',
  toBringBack: 'To bring it back, reply `{RETRY}`.',
  toAnswerChange: `- \`{COMMENT} Your own words\` writes a comment under it.
- \`{PUBLISH_AGAIN}\` shows a new post for approval.
- \`{UNPUBLISH}\` deletes it from Instagram.
- \`{LIVE}\` leaves it as it is.`,
  toPublishAgain: 'To get a new preview for approval, reply `{PUBLISH_AGAIN}`.',
  toCorrect: 'To correct it, reply `{UNPUBLISH}`, then `{CAPTION}` with your own words, and then `{PUBLISH_AGAIN}`.',
  toDecideRemoval: `- \`{UNPUBLISH}\` deletes it from Instagram.
- \`{NOT_LIVE}\` tells me that you have deleted it yourself.
- \`{LIVE}\` leaves it up.`,
  toResolve: `Please look for it in the Instagram app, and reply:

- \`{LIVE}\` if it is there.
- \`{NOT_LIVE}\` if it is not there. I will then publish it.`,
} as const;

const RESPONSES = {
  nothingToApprove: 'There is nothing to approve now.',
  cannotReject: 'It cannot be rejected now.',
  nothingToRetry: 'There is nothing to retry now.',
  cannotTakeDown: 'It cannot be taken down now.',
  sameAsLive: 'The new post would be the same as the one on Instagram.',
  cannotPublishAgain: 'It cannot be published again now.',
  onlyForHeld: 'That reply is only for a post whose outcome is unknown.',
  notApproved: '**Not approved yet.**',
  notApprovedAfterFailedEdit:
    '**Not approved yet,** because the last change did not work. Do you want it without that change?',
  notApprovedUnseen:
    '**Not approved yet.** The preview you saw may not be the latest. Please look at this one, and reply again.',
  notApprovedAfterTalk: '**Not approved yet.** {name} wrote here just before you. Please read that, and reply again.',
  nothingDone: '**Nothing was done.**',
  nothingChanged: '**Nothing was changed.**',
  alreadyDone: 'That is done.',
  commentIsLive: 'Your words are on Instagram.',
  commentFollows:
    'Instagram has not confirmed your words yet. Please do not send them again. I keep trying, and will say so if that fails.',
  tooLateToEdit: 'It has already gone out, so it cannot be edited.',
  cannotEditNow: 'It cannot be edited now.',
  editsAreGone: 'The earlier edits are gone.',
  captionIsChanged: 'The caption is changed.',
  slidesAreChanged: 'The slides are changed.',
  changeIsMade: 'Your change is made.',
  timeIsSet: 'The time is set to **{time}**.',
  postChangedToo: 'The forum post has changed too, so please look at all of it again.',
  decideSeparately: 'A reply that edits does nothing else, so please send your decision in a new reply.',
  notUnderstood: 'I am a bot, and did not understand that.',
  stoppedToBeSafe: '**To be safe, I have stopped the post.**',
  commandEdited: 'That post was edited, so I did not act on it. Please write the command again in a new reply.',
  pollOutdated: 'That vote is in a poll that no longer counts.',
  votesDiffer: 'The votes do not agree, so I did nothing.',
  voteChanged: 'A vote by {name} was withdrawn, or was a no in an earlier poll.',
} as const;

const TO_AUTHORS = {
  questionTitle: 'May we share your post on Instagram?',
  ourAccount: 'our Instagram account',
  questionFirst:
    'Hello {username}! We would love to share your post {post} on {account}, where anyone can see it. **May we?**',
  questionChanged: 'The Instagram version of {post} has changed since I asked you. **May we share it like this?**',
  questionReminder: 'We would still love to share {post} on {account}. **May we?**',
  questionPreview: 'This is how it would look:',
  questionSummary: 'Answer in words',
  questionAnswers:
    'Reply {yes} and I will send you the link once it is up. Reply {no} and it stays off Instagram. Either is fine, and your answer is only for this post.',
  authorLive: '**Your post is on Instagram.** Thank you for sharing it!',
  authorMayWithdraw: 'If you ever change your mind, reply {no} here.',
  authorRemoved: 'Your post has been taken off Instagram.',
  thanksButNotPlanned: 'Thank you! For now, though, this post is no longer planned for Instagram.',
  thanksAlreadyLive: 'Thank you! Your post is on Instagram already.',
  thanksButChanged:
    'Thank you! The Instagram version has changed since I asked, so I will show you the new one here before anything is shared.',
  thanksForYes: 'Thank you! I will send you the link once it is on Instagram. If you change your mind, reply {no}.',
  noAccepted: 'Of course. This post stays off Instagram, and I will not ask about it again.',
  noTooLate:
    'Understood. The post has already gone to Instagram, and I cannot take it down myself. Please ask the forum’s staff to do so.',
  noTakesDown:
    'Understood. The post has already gone to Instagram, so I will have it taken down. I will tell you here when it is gone.',
  noAsksStaff:
    'Understood. The post has already gone to Instagram, so I am asking the people who run the account to take it down. I will tell you here when it is gone.',
  wordsPassedOn: 'I have passed your words on to the people who run the Instagram account.',
  onlyYesOrNo: 'I am a bot, and understand only a plain yes or no.',
  answerAgain: 'Please write {yes} or {no} in a new reply.',
  onlyAuthorAnswers: 'Only {username} can answer this, so that reply does not count.',
  answerEdited: 'That reply was edited, so I cannot count it.',
  answerGone: 'Your answer was edited or deleted, so I no longer count it.',
  newerVersion: 'There is a newer version above, which you may not have seen.',
  stillNeedAnswer: 'You are welcome! I still need your answer: please reply with just {yes} or {no}.',
  noStands: 'Your no still stands. If you have changed your mind, reply with just {yes}.',
  alreadySent: 'The post has already gone to Instagram. If you want it taken down, reply with just {no}.',
  stoppedForNow:
    '**The post will not go out for now.** If it may go out exactly as shown, reply with just {yes}. To keep it off Instagram, reply {no}.',
} as const;

export const THREADS = { ...PREVIEWS, ...CHOICES, ...STATES, ...RESPONSES, ...TO_AUTHORS } as const;
