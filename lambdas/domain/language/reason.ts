import { IntlMessageFormat } from 'intl-messageformat';
import * as z from 'zod';
import type { COMMANDS } from './catalogues/commands.ts';
import { ENGLISH } from './english.ts';

export type ReasonCode = keyof typeof ENGLISH;

type FirstWord<Text> = Text extends `${infer Word},${string}` ? Word : Text;
type NameIn<Text> = Text extends `${infer Inside}}${string}` ? FirstWord<Inside> : FirstWord<Text>;
type Placeholders<Message> = Message extends `${string}{${infer Rest}`
  ? Exclude<NameIn<Rest>, '' | keyof typeof COMMANDS | `${string}${' ' | '#'}${string}`> | Placeholders<Rest>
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
export type Reason = ({ code: PlainCode } | ReasonWithValues) & {
  details?: Reason[];
  /** The message of an error, which may name settings. Logs and the command line show it in place of the code's. */
  forAdmin?: string;
};

const coded = z.looseObject({ code: z.string().refine((code) => code in ENGLISH) });

export const reasonSchema = z.custom<Reason>((value) => coded.safeParse(value).success);

export const textReason = (text: string): Reason => ({ code: 'text', text });

/** Adds reasons that are told after this one. A string is the message of an error. */
export function withDetails(reason: Reason, ...more: (Reason | string | undefined | false)[]): Reason {
  const added = more.flatMap((each) => (!each ? [] : typeof each === 'string' ? textReason(each) : each));
  return added.length > 0 ? { ...reason, details: [...(reason.details ?? []), ...added] } : reason;
}

/** The messages of one language. A message that is missing is said in English. */
export type Catalogue = Partial<Record<ReasonCode, string>>;

/** Turns codes into the words of one language. */
export class Wording {
  readonly #formats = new Map<ReasonCode, IntlMessageFormat>();
  /** In a message, `{APPROVE}` stands for the catalogue's `APPROVE`, which is a command that people can type. */
  readonly #commands: Record<string, string>;

  /** `language` is a BCP 47 tag, such as pt-BR. */
  constructor(
    readonly language: string,
    readonly catalogue: Catalogue = {},
    private readonly reader: 'admin' | 'forum' = 'forum',
  ) {
    const messages = Object.entries({ ...ENGLISH, ...catalogue });
    this.#commands = Object.fromEntries(messages.filter(([code]) => code === code.toUpperCase()));
  }

  /** The reason or message as sentences, for people to read. */
  readonly say = (reason: Reason | PlainCode): string => {
    const { code, details = [], forAdmin, ...values }: Reason = typeof reason === 'string' ? { code: reason } : reason;
    const texts = Object.entries<Value>(values).map(([name, value]) => [name, this.#toText(value)]);
    const text =
      (this.reader === 'admin' && forAdmin) ||
      this.#formatOf(code).format({ ...this.#commands, ...Object.fromEntries(texts) });
    return [text, ...details.map(this.say)].filter(Boolean).join(' ');
  };

  #toText(value: Value): string | number {
    if (Array.isArray(value))
      return new Intl.ListFormat(this.language, { type: 'unit', style: 'short' }).format(value.map(this.say));
    return typeof value === 'object' ? this.say(value) : value;
  }

  #formatOf(code: ReasonCode): IntlMessageFormat {
    const own = this.catalogue[code];
    const format =
      this.#formats.get(code) ??
      new IntlMessageFormat(own ?? ENGLISH[code], own ? this.language : 'en', undefined, { ignoreTag: true });
    this.#formats.set(code, format);
    return format;
  }
}

/** For logs and the command line, which stay in English. */
export const ENGLISH_WORDING = new Wording('en', {}, 'admin');

export const describeReason = (reason: Reason): string => ENGLISH_WORDING.say(reason);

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
