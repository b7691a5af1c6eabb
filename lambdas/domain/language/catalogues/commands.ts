/** What people can type. These are the forms that the bridge teaches. */
export const COMMANDS = {
  APPROVE: 'approve this',
  REJECT: 'reject this',
  RETRY: 'retry this',
  UNPUBLISH: 'unpublish this',
  LIVE: 'it is live',
  NOT_LIVE: 'it is not live',
  RESET: 'reset edits',
  NO_STORY: 'no story please',
  HELP: 'help me please',
  CAPTION: 'caption:',
  SLIDES: 'slides:',
  ONLY: 'only',
  AT: 'at:',
  EXAMPLE_TIME: 'friday 18:00',
  HASHTAGS: 'hashtags:',
  FIRST_COMMENT: 'first comment:',
  CARD: 'card:',
  ALT: 'alt',
  FIT: 'fit:',
  PUBLISH_POST: 'publish this post',
  PUBLISH_TOP: 'publish the top 3',
  UNPUBLISH_POST: 'unpublish this post',
  SHOW_QUEUE: 'show the queue',
  PAUSE: 'pause publishing',
  RESUME: 'resume publishing',
  YES: 'yes, I agree',
  NO: 'no, thank you',
} as const;

/** The commands of each shipped language. */
export const TRANSLATED_COMMANDS: Record<string, Record<keyof typeof COMMANDS, string>> = {};
