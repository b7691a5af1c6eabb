import * as z from 'zod';

/** The person who made a change, and the front end that they used. A change without an actor is the bridge's own. */
export const actorSchema = z.object({
  via: z.enum(['command', 'console', 'forum']),
  /** The username on the forum or on the machine, where it is known. */
  name: z.string().optional(),
  /** Identifies a command on the forum, so that it takes effect only once. */
  commandId: z.string().optional(),
});

export type Actor = z.infer<typeof actorSchema>;

const FRONT_ENDS: Record<Actor['via'], string> = {
  command: 'on the command line',
  console: 'in the console',
  forum: 'on the forum',
};

export const describeActor = ({ via, name }: Actor): string => `${name ?? 'a person'}, ${FRONT_ENDS[via]}`;

const MAX_COMMAND_IDS = 10;

/** The ids of an item's last forum commands. An id is stored in the same write as the command's effect. */
export const withCommandId = (ids: string[] | undefined, { commandId }: Actor): string[] | undefined =>
  commandId ? [...(ids ?? []), commandId].slice(-MAX_COMMAND_IDS) : ids;

/** Whether this actor's forum command has already changed the item. */
export const hasActedOn = ({ commandId }: Actor, item: { commandIds?: string[] | undefined }): boolean =>
  commandId !== undefined && item.commandIds?.includes(commandId) === true;
