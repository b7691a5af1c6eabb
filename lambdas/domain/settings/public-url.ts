import type { Settings } from './schema.ts';

/** The forum's address for links that are followed from outside. */
export const publicForumUrl = ({ forum: { url, publicUrl = url } }: Settings): string =>
  publicUrl === 'none' ? url : publicUrl;
