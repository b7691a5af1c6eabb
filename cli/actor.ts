import type { Actor } from '../lambdas/domain/job/actor.ts';

/** The person at the keyboard, for a job's history. */
export const commandActor = (): Actor => ({ via: 'command', name: process.env.USER ?? process.env.USERNAME });
