import type { World } from '../world.ts';
import { approval } from './approval.ts';
import { deletions } from './deletions.ts';
import { followUps } from './follow-ups.ts';
import { holds } from './holds.ts';
import { lost } from './lost.ts';
import { pace } from './pace.ts';
import { privacy, unasked } from './privacy.ts';
import { type Check, publicationsOf } from './publications.ts';
import { reasons } from './reasons.ts';
import { secrets } from './secrets.ts';
import { twice } from './twice.ts';

const FOR_EACH_ACCOUNT: Record<string, Check> = {
  twice,
  privacy,
  unasked,
  pace,
  lost,
  reasons,
  holds,
  followUps,
  deletions,
  approval,
};

export interface Violation {
  check: string;
  detail: string;
}

export function violationsIn(world: World, isAtRest: boolean): Violation[] {
  const violations: Violation[] = [];
  const add = (check: string, details: Iterable<string>) => {
    for (const detail of details) violations.push({ check, detail });
  };
  for (const account of world.accounts) {
    const publications = publicationsOf(world, account);
    for (const [name, check] of Object.entries(FOR_EACH_ACCOUNT)) add(name, check(world, account, publications));
  }
  add('secrets', secrets(world));
  add('errors', world.evidence.surprises);
  add('rest', isAtRest ? [] : ['The bridge never came to rest after the faults had stopped.']);
  return violations;
}
