import { IntlMessageFormat } from 'intl-messageformat';
import * as z from 'zod';
import { ENGLISH } from './english.ts';

export type ReasonCode = keyof typeof ENGLISH;

type FirstWord<Text> = Text extends `${infer Word},${string}` ? Word : Text;
type NameIn<Text> = Text extends `${infer Inside}}${string}` ? FirstWord<Inside> : FirstWord<Text>;
type Placeholders<Message> = Message extends `${string}{${infer Rest}`
  ? Exclude<NameIn<Rest>, '' | `${string}${' ' | '#'}${string}`> | Placeholders<Rest>
  : never;

type Value = string | number | Reason | Reason[];

/** The codes that need no values. */
export type PlainCode = {
  [Code in ReasonCode]: [Placeholders<(typeof ENGLISH)[Code]>] extends [never] ? Code : never;
}[ReasonCode];

type ReasonWithValues = {
  [Code in Exclude<ReasonCode, PlainCode>]: { code: Code } & { [Name in Placeholders<(typeof ENGLISH)[Code]>]: Value };
}[Exclude<ReasonCode, PlainCode>];

/** Why a job is in its state, or a note about it: a code, and the values of its message. */
export type Reason = ({ code: PlainCode } | ReasonWithValues) & { details?: Reason[] };

const coded = z.looseObject({ code: z.string().refine((code) => code in ENGLISH) });

export const reasonSchema = z.custom<Reason>((value) => coded.safeParse(value).success);

export const textReason = (text: string): Reason => ({ code: 'text', text });

/** Adds reasons that are told after this one. A string is the message of an error. */
export function withDetails(reason: Reason, ...more: (Reason | string | undefined | false)[]): Reason {
  const added = more.flatMap((each) => (!each ? [] : typeof each === 'string' ? textReason(each) : each));
  return added.length > 0 ? { ...reason, details: [...(reason.details ?? []), ...added] } : reason;
}

const formats = new Map<ReasonCode, IntlMessageFormat>();

function toText(value: Value): string | number {
  if (Array.isArray(value)) return value.map(describeReason).join(', ');
  return typeof value === 'object' ? describeReason(value) : value;
}

/** The reason as sentences, for people to read. */
export function describeReason({ code, details = [], ...values }: Reason): string {
  const format = formats.get(code) ?? new IntlMessageFormat(ENGLISH[code], 'en', undefined, { ignoreTag: true });
  formats.set(code, format);
  const texts = Object.entries<Value>(values).map(([name, value]) => [name, toText(value)]);
  return [format.format(Object.fromEntries(texts)), ...details.map(describeReason)].filter(Boolean).join(' ');
}

/**
 * Equal for two reasons that tell the same news. Threads hold hashes of the sentences of earlier releases, so such a
 * sentence is its own key.
 */
export const keyOfReason = (reason: Reason): string =>
  reason.code === 'other' ? String(reason.text) : [reason.code, ...(reason.details ?? []).map(keyOfReason)].join(' ');

export const isSameReason = (a: Reason, b: Reason): boolean => keyOfReason(a) === keyOfReason(b);

/** The reasons, each once. */
export const distinctReasons = (reasons: Reason[]): Reason[] => [
  ...new Map(reasons.map((each) => [JSON.stringify(each), each])).values(),
];
