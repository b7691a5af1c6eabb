/** Why a typed reply, such as a time, cannot be used. */
export const REPLY_PROBLEMS = {
  badReplyApprove: 'To approve this post, reply with only “{APPROVE}”.',
  badReplyReject: 'To reject this post, reply with only “{REJECT}”.',
  badReplyRetry: 'To retry this post, reply with only “{RETRY}”.',
  badReplyUnpublish: 'To unpublish this post, reply with only “{UNPUBLISH}”.',
  badReplyLive: 'Reply with only “{LIVE}” if the post is on Instagram, or “{NOT_LIVE}” if it is not.',
  badReplyReset: 'To undo all edits, reply with only “{RESET}”.',
  badReplyNoStory: 'To leave out the story, reply with only “{NO_STORY}”.',
  badReplyCaption: 'To change the caption, reply “{CAPTION}” followed by the new text.',
  badReplyCard: 'To change the words on the card, reply “{CARD}” followed by the new text.',
  badReplyFirstComment:
    'To change the first comment, reply “{FIRST_COMMENT}” followed by the new text on the same line.',
  badReplyComment:
    'Write “{COMMENT} Your own words”, “{REPLY} 3: Your own words” or “{HIDE_COMMENT} 3”. Use one paragraph for each, up to ten, and write nothing else in that reply.',
  badReplyHashtags: 'To add hashtags, write each with its # sign, such as “{HASHTAGS} #wood #handmade”.',
  badReplyAlt: 'To describe a picture, reply with its number and the description, such as “{ALT} 2: A walnut bowl”.',
  badReplyFit: 'To choose how the pictures fit, reply “{FIT} {CROP}”, “{FIT} {PAD}” or “{FIT} {BLUR}”.',
  badReplySlides:
    'To choose the slides, list their numbers in the order that you want, such as “{SLIDES} 2, 1” or “{SLIDES} 2 {ONLY}”.',
  badReplySlideZero: 'The first slide is number 1. List the slides that you want, such as “{SLIDES} 2, 1”.',
  badReplyRepeatedSlide: 'Each slide can be used only once. List the slides that you want, such as “{SLIDES} 2, 1”.',
  badReplyAt: 'To set the time, reply with a day and a time, such as “{AT} {EXAMPLE_TIME}”.',
  badReplyTwoDecisions: 'The reply holds two different decisions. Reply with only one, such as “{APPROVE}”.',
  badReplyRepeatedEdit: 'The reply changes the same thing twice. Send it again with one line for each change.',
  badReplyNotUnderstood: 'I did not understand that.',
  badReplyWithMention: 'The reply holds a command for this post and a command for the bot. Send each in its own reply.',
  badReplyCommandInCaption:
    'Everything after “{CAPTION}” becomes the caption, but one of those lines looks like a command. Put other edits before “{CAPTION}”, and send a decision such as “{APPROVE}” in its own reply.',
  badReplyCommandInCard:
    'Everything after “{CARD}” goes on the card, but one of those lines looks like a command. Put other edits before “{CARD}”, and send a caption or a decision in its own reply.',

  badTimeNotUnderstood: 'That time is not clear. Write it like “{AT} {EXAMPLE_TIME}”.',
  badTimeOnlyDay: 'That is a day without a time. Add the time, as in “{AT} {EXAMPLE_TIME}”.',
  badTimeNoSuchDate: 'That date does not exist. Check the day and the month.',
  badTimeNoSuchTime: 'That time of day does not exist. Write it like “{AT} {EXAMPLE_TIME}”.',
  badTimeMidnight: 'Midnight can be the start or the end of a day. Write 00:00 or 23:59.',
  badTimeZone: 'The time zone is not known. Use a name such as Europe/Berlin.',
  badTimeWhichHour: 'Do you mean {early} or {late}? Write the time in one of those two ways.',
  badTimeWhichDay: 'Do you mean {first} or {second}? Write the date with the name of its month, and the time.',
  badTimeWhichCalendar:
    'That date can be in the Persian or the Gregorian calendar. Write the date with the name of its month, and the time.',
  badTimeWrongWeekday: 'The weekday does not match the date, which is {day}. Correct one of them.',
  badTimePassed: '{time} on {day} has passed. Choose a later time.',
  badTimeClocksForward: '{time} on {day} does not exist, because the clocks go forward. Choose another time.',
  badTimeClocksBack: '{time} on {day} happens twice, because the clocks go back. Choose another time.',
} as const;
