/** Every scope that a feature needs, by what it allows. `forum-setup` grants them all, and `doctor` checks those in use. */
export const KEY_SCOPES = {
  /** Posts, messages, notifications, profiles and the votes in polls. */
  read: ['global: read'],
  /** Messages, replies, polls and the link page's topic. */
  post: ['topics: write'],
  /** The pictures in previews and on the link page. */
  upload: ['uploads: create'],
  /** Editing the bridge's own posts, and hiding what an edit removed. */
  edit: ['posts: edit', 'revisions: modify'],
} as const;

export const ALL_KEY_SCOPES: string[] = Object.values(KEY_SCOPES).flat();
