/** The monthly report, the alerts, and the responses to mentions. Titles are plain text, and the rest is Markdown. */

const MENTIONS = {
  mentionThreadTitle: 'Instagram: responses to your commands',
  mentionRespondsTo: 'This responds to [a post by {name}]({url}).',
  mentionHelp: `**I did not understand that.** Write one of these on a line of its own:

- {publish} opens a message, where you can edit and approve the post.
- {publishTop} does the same for the topic’s most-liked replies that have a photo or video.
- {unpublish} takes it off Instagram.
- {showQueue}
- {showReport}
- {pause}
- {resume}

The post is the one that you answer, or else the topic’s first post.`,
  mentionWhichPost:
    '**Which post do you mean?** You quoted one post, and answered another. Please use the Reply button of the post itself, and write only {command}.',
  mentionEdited: 'That post was edited, so I did not act on it. Please write the command again in a new reply.',
  mentionStopped: '**To be safe, I have stopped {post}.** Its own message asks for an approval.',
  mentionRefused: '[That post]({url}) cannot go to Instagram. {why}',
  mentionUnreadable: 'I cannot read the post that you mean, so it cannot go to Instagram.',
  mentionNotPublished:
    'I have not published the post that you mean, and it is not waiting to go out. To choose a reply, answer that reply.',
  mentionOpenThread: 'To act on it, [open its message]({url}).',
  mentionPaused: '**Publishing is paused.** New posts are still found, and they wait. To go on, reply {command}.',
  mentionResumed: '**Publishing is resumed.**',
  mentionHeardTitle: 'About your post and Instagram',
  mentionHeard:
    'I am a bot, and cannot read sentences. I have passed your words on to the people who run the Instagram account.',
  mentionHeardStopped: '**These posts of yours stay off Instagram until one of them has read your words and decided:**',
  mentionHeardLive: 'A post that is on Instagram already stays there until they take it down.',
} as const;

const QUEUE = {
  queuePaused: '**Publishing is paused.**',
  queueStopped: '**Publishing has stopped.** {why}',
  queueEmpty: 'No post is waiting to go out.',
  queueComing: 'Coming',
  queueHeld: 'May or may not be on Instagram',
  queueOverstaying: 'Should come off Instagram',
  queueReview: 'Waiting for approval',
  queueFailed: 'Could not be published',
  queueOpenThread: '[open its message]({url})',
  queueMore: 'and {count, number} more',
} as const;

const CONTESTS = {
  contestHeading: 'The most-liked entries in {topic}:',
  contestWinner: '[Reply {number} by {name}]({url}), {likes, plural, one {# like} other {# likes}}.',
  contestOwnThread: 'It gets a message of its own, where you can edit and approve it.',
  contestRefused: 'No entry of [that topic]({url}) was chosen. {why}',
  contestBadCount: 'The number of entries must be from 1 to {limit}.',
  contestUnreadable: 'There is no such topic, or the bridge may not read it.',
  contestTooLong: 'The topic has 10,000 posts or more, so the forum does not list its replies.',
  contestLeftOut: 'Reply {number} by {name} was left out. {why}',
  contestTie:
    'Reply {number} by {name} also has {likes, plural, one {# like} other {# likes}}. In a tie, the earlier reply wins.',
  contestAllExcluded: 'Every entry is excluded. {why}',
  contestNoEntries: 'No reply has a photo or video.',
  contestUnfilled: 'Only {filled, number} of the {count, number} places could be filled.',
} as const;

const ALERTS = {
  alertPost: 'Post {id}',
  alertReview: '{post} awaits review before it goes to Instagram',
  alertFailed: '{post} could not be published on Instagram',
  alertNoConsent: '{post} did not get its author’s consent for Instagram',
  alertHeld: '{post} may or may not be on Instagram',
  alertOverstaying: '{post} should come off Instagram',
  alertWarning: 'Instagram: {post} needs a look',
  alertNextStep: 'Whoever runs the bridge can deal with it in {command}.',
  alertPublicReplyTitle: 'The Instagram link of post {id} is a public reply',
  alertRestoreTitle: 'Instagram: the bridge’s records went back',
  alertRestore:
    'The bridge’s records went back to an earlier state, as after a restore from a backup. Posts that are on Instagram are not published again. Every other post that was written until now needs an approval, because the bridge may have forgotten a no.',
  alertRestoreThreads:
    'If a message about a post gets no new preview, the bridge has forgotten that post. Write a reply in that message to bring it back.',
  alertStopTitle: 'Publishing to Instagram has stopped',
  alertStop:
    'The account {account} has stopped. Posts wait, and go out once it works again. Please tell whoever runs the bridge:',
  alertLinksTitle: 'Instagram does not let me send links to followers',
  alertLinks:
    'Followers of {account} who ask for a link in a comment do not get it, because Instagram refuses the message. Posts still go out. I try again every hour. Please tell whoever runs the bridge.',
  alertTokenTitle: 'Publishing to Instagram will stop',
  alertToken: 'The account {account} will lose its access to Instagram. Please tell whoever runs the bridge:',
  tokenEnds: 'The access ends on {time}.',
  tokenNotRenewed: 'The bridge cannot renew the access.',
} as const;

const REPORT = {
  reportTitle: 'Instagram report for {month}',
  reportHeading: 'Instagram in {month}',
  reportNothing: 'Nothing went out.',
  reportTotals:
    '{posts, plural, one {# post} other {# posts}} by {members, plural, one {# member} other {# members}} went out.',
  reportRemoved: 'Of these, {count, number} came down again.',
  reportViews: '{count, plural, one {# view} other {# views}}',
  reportReach: 'reach {count, number}',
  reportLikes: '{count, plural, one {# like} other {# likes}}',
  reportComments: '{count, plural, one {# comment} other {# comments}}',
  reportSaves: '{count, plural, one {# save} other {# saves}}',
  reportShares: '{count, plural, one {# share} other {# shares}}',
  reportNoInsights: 'Insights are unavailable, so there are no figures and no best posts.',
  reportSomeInsights:
    'Insights are unavailable for {missing, number} of the {count, number} posts. The figures cover only the others.',
  reportNoPermission: 'The Instagram token lacks the permission to read insights.',
  reportMayArrive:
    '{count, plural, one {# post} other {# posts}} went out less than a week ago, so figures may still arrive.',
  reportMayGrow:
    '{count, plural, one {# post} other {# posts}} went out less than a week ago, so figures may still grow.',
  reportNoNames: 'Titles and names are left out, because the forum refused the message with them.',
  reportBest: 'Best posts',
  reportMembers: 'Featured members',
  reportPosts: 'What went out',
  reportPostBy: '{post} by {name}',
  reportTakenDown: 'taken down',
  reportNotOver: 'The month is not over yet.',
  reportPartlyCounted: 'In one month, the link page was counted only from {from} to {until}.',
  reportMeanings: 'What the figures count',
  figurePosts: 'Posts',
  figureViews: 'Views',
  figureReach: 'Reach',
  figureLikes: 'Likes',
  figureComments: 'Comments',
  figureSaves: 'Saves',
  figureShares: 'Shares',
  figurePageViews: 'Views of the link page',
  figureTaps: 'Taps on its links',
  figureLinksSent: 'Links sent',
  figureFollowersAtStart: 'Followers at the start',
  figureFollowersAtEnd: 'Followers at the end',
  countsInsights:
    'Instagram’s figures cover the first week of each post that went out in the month. Reach counts a person once for each post.',
  countsPageViews:
    'Views of the link page are the forum’s count of visits to it, from Instagram or anywhere else. A visitor who returns within a few hours counts once.',
  countsTaps:
    'Taps are the forum’s count of clicks from the link page to a post. A visitor counts once a day for each link. Visits by a typed address cannot be counted.',
  countsLinksSent:
    'Links sent are the private replies with a forum link that Instagram accepted in the month. Whether they were opened is not known.',
  countsFollowers:
    'Followers are Instagram’s total, read within a day of the month’s start and end. While the month lasts, the end is the latest daily reading.',
  countsUnknown: 'A dash means that the figure is not known.',
  weekTitle: 'Instagram in the week of {date}',
  weekSince: 'since {date}',
  weekEmptySlots: 'Time slots that have no post yet',
  weekIfResumed: 'The times below hold only if publishing goes on now.',
  weekWaiting: 'Posts that wait to go out, in all: {count, number}.',
  weekTimeZone: 'Time zone: {timeZone}.',
  decideInOwnMessage: 'To decide about a post, reply in its own message, and not here.',
} as const;

export const REPORT_AND_MENTIONS = { ...MENTIONS, ...QUEUE, ...CONTESTS, ...ALERTS, ...REPORT } as const;
