import * as z from 'zod';
import type { Forum } from './forum.ts';

const PAGE = 1000;

const member = z.object({ id: z.number(), username: z.string() });
const membersResponse = z.object({ members: z.array(member), meta: z.object({ total: z.number() }) });

export type GroupMember = z.infer<typeof member>;

/** The group's present members. They are never cached, so that someone who is removed loses their rights at once. */
export async function fetchGroupMembers(forum: Forum, group: string): Promise<GroupMember[]> {
  const all: GroupMember[] = [];
  for (;;) {
    const path = `/groups/${encodeURIComponent(group)}/members.json?limit=${PAGE}&offset=${all.length}`;
    const { members, meta } = await forum.require(path, membersResponse);
    all.push(...members);
    if (members.length === 0 || all.length >= meta.total) return all;
  }
}
