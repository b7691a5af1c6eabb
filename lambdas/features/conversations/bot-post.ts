import { pollMarkup } from '../../services/discourse/polls.ts';
import type { Marker } from './marker.ts';
import type { Thread } from './thread-item.ts';

/** How a post ends that asks for a decision. */
export interface Choices {
  /** The poll's two options. `heldAt` is for a held post. */
  poll: { yes: string; no: string; heldAt?: number } | undefined;
  /** The typed replies, which are folded away above the poll, and the words on the fold. */
  typed: string;
  summary: string;
  /** What stands in place of all that, if there is no poll. */
  instead: string | undefined;
}

export const withPoll = (
  text: string,
  { summary, typed }: Pick<Choices, 'summary' | 'typed'>,
  { yes, no }: NonNullable<Choices['poll']>,
): string => [text, `[details="${summary}"]\n${typed}\n[/details]`, pollMarkup(yes, no)].join('\n\n');

/** One post of the bridge in a thread. */
export interface ThreadPost {
  text: string;
  choices?: Choices;
  marker: Omit<Marker, 'at'>;
  /** The uploads that the text uses, for the next preview to reuse. */
  pictures?: Thread['pictures'];
}
