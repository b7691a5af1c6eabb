import { describeReason, reasonSchema } from '../lambdas/domain/language/reason.ts';

/** A copy of a value in which each reason and note is its sentence. A review keeps its code. */
export function inWords(value) {
  if (reasonSchema.safeParse(value).success) return describeReason(value);
  if (Array.isArray(value)) return value.map(inWords);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, each]) => [name, name === 'review' ? each : inWords(each)]),
  );
}
