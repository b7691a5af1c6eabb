import type { Post } from '../../domain/forum.ts';
import type { Actor } from '../../domain/job/actor.ts';
import { SECOND } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { type BotUser, fetchBotUser } from '../../services/discourse/bot-user.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { fetchGroupMembers, type GroupMember } from '../../services/discourse/group-members.ts';
import { readCursor } from '../discover/cursor/cursor-item.ts';

/** Decides whose posts are commands. One instance serves one batch of posts, and reads the group at most once. */
export class CommandAuthorizer {
  #members: Promise<GroupMember[]> | undefined;

  private constructor(
    private readonly forum: Forum,
    private readonly group: string | undefined,
    readonly bot: BotUser,
    private readonly startedAt: number,
  ) {}

  static async create(deps: Deps, group: string | undefined): Promise<CommandAuthorizer> {
    const forum = new Forum(deps);
    const [bot, cursor] = await Promise.all([fetchBotUser(deps, forum), readCursor(deps.ledger)]);
    return new CommandAuthorizer(forum, group, bot, cursor?.moderatedSince ?? Number.POSITIVE_INFINITY);
  }

  /** A command from before `moderators` was turned on is never obeyed. */
  isCurrent(post: Post): boolean {
    return Math.max(post.createdAt, post.isFromEmail ? post.updatedAt : 0) >= this.startedAt;
  }

  /** Whether a present member of the group wrote the post. The bot never commands. */
  async isFromModerator(post: Post): Promise<boolean> {
    if (post.userId === this.bot.id || post.isWithdrawn || !this.group) return false;
    return (await this.members()).some(({ id }) => id === post.userId);
  }

  members(): Promise<GroupMember[]> {
    this.#members ??= this.group ? fetchGroupMembers(this.forum, this.group) : Promise.resolve([]);
    return this.#members;
  }
}

/**
 * Staff can edit anyone's post, so an edited post is no command. The writer's own quick edit changes only the time.
 * That time says nothing for a reply by e-mail, which is dated by its mail.
 */
export const isEdited = ({ version, createdAt, updatedAt, isFromEmail }: Post): boolean =>
  version > 1 || (!isFromEmail && updatedAt - createdAt > 5 * SECOND);

/** The date is part of the command's id, because a restored forum uses post ids again. */
export const actorOf = ({ id, username, createdAt }: Post): Actor & { commandId: string } => ({
  via: 'forum',
  name: username,
  commandId: `${id}@${createdAt}`,
});
