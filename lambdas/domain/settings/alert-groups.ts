import type { Settings } from './schema.ts';

/** The forum groups that are told when the bridge needs a person. */
export const alertGroups = ({ moderators, alerts }: Settings): string[] => [
  ...new Set([moderators ?? [], alerts.forumGroup ?? []].flat()),
];
