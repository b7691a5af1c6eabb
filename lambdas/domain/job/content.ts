import * as z from 'zod';
import { hashOf } from '../hash.ts';
import { reasonSchema } from '../language/reason.ts';

export const FITS = ['pad', 'blur', 'crop'] as const;
export type Fit = (typeof FITS)[number];

const upload = {
  source: z.string(),
  fingerprint: z.string(),
  /** The file as its author named it, for messages. */
  name: z.string().optional(),
};

const layout = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('event'), when: z.string(), where: z.string().optional() }),
  /** `more` counts the poll's options that are not listed. */
  z.object({ kind: z.literal('poll'), options: z.array(z.string()), more: z.number().optional() }),
  z.object({ kind: z.literal('section'), number: z.number(), of: z.number() }),
]);

const card = z.object({
  kind: z.literal('card'),
  fingerprint: z.string(),
  alt: z.string().optional(),
  /** The headline. For a section it is the heading, which may be empty. */
  title: z.string(),
  /** At most two sentences, or about 420 characters for a section. A blank line separates paragraphs. */
  text: z.string(),
  author: z.string(),
  forum: z.string(),
  /** A card without a layout is a headline with its text. */
  layout: layout.optional(),
});

const slide = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('photo'), ...upload, alt: z.string().optional() }),
  z.object({ kind: z.literal('video'), ...upload }),
  card,
]);

/** All that will show on Instagram, decided before any picture is fetched. */
export const contentSchema = z.object({
  key: z.string(),
  /** Hashes how the slides are drawn. It is apart from `key`, because stored keys must keep their meaning. */
  drawingHash: z.string().optional(),
  /** Hashes the post and the settings from which the content was composed. */
  inputHash: z.string().optional(),
  /** Hashes the rule's part of those settings, to tell who has changed an approved post. */
  ruleHash: z.string().optional(),
  /** The fingerprint of the post from which the content was composed. */
  postFingerprint: z.string().optional(),
  /** Only for edited content, whose `key` also covers the forum post: the key of what shows on Instagram. */
  visibleKey: z.string().optional(),
  caption: z.string(),
  slides: z.array(slide),
  /** Only for edited content: the number that each slide has in the unedited preview. */
  slideNumbers: z.array(z.number()).optional(),
  /** A reel's cover. */
  cover: card.optional(),
  /** Set if none of the author's pictures can go out. Nothing is drawn or published until a moderator chooses a card. */
  whyNoPicture: reasonSchema.optional(),
  /** For a card that a moderator chooses in place of the uploads. */
  credits: card.pick({ author: true, forum: true }).optional(),
  firstComment: z.string().optional(),
  /** The author's Instagram handle, without its @, if the rule has `collaborate`. See `invitedHandleOf`. */
  collaborator: z.string().optional(),
  /** The words of the story that follows the post. */
  story: z.object({ title: z.string(), credit: z.string() }).optional(),
  /** When the event that the post announces is over. */
  eventEndsAt: z.number().optional(),
  /** How the slides are drawn. The colours and logo are the forum's own, which `brand` overrides. */
  style: z.object({
    fit: z.enum(FITS),
    /** The post's short reference, for the stamp. */
    code: z.string(),
    background: z.string().optional(),
    color: z.string().optional(),
    /** The colour of the post's category. */
    accent: z.string().optional(),
    logoUrl: z.string().optional(),
    /** The forum's language as Discourse names it, such as zh_TW. */
    locale: z.string().optional(),
  }),
  /** Only for `drawingHash`. Releases 0.1 and 0.2 drew photos with these traits differently. */
  photoTraits: z.object({ mayHaveThinBars: z.boolean(), mayBeHdr: z.boolean() }).optional(),
  /** Whether uploads may be fetched with the forum's key. */
  isPrivate: z.boolean(),
  /** What the operator should know, such as photos that were left out. */
  notes: z.array(reasonSchema),
});

export type Slide = z.infer<typeof slide>;
export type Card = z.infer<typeof card>;
export type CardLayout = z.infer<typeof layout>;
export type Content = z.infer<typeof contentSchema>;

/** The handle that is shown and sent as the collaborator. The account never invites itself. */
export const invitedHandleOf = ({ collaborator, notes }: Content): string | undefined =>
  notes.some(({ code }) => code === 'collaboratorIsAccount') ? undefined : collaborator;

/** The locale changes what is drawn only for Han characters, whose forms differ between languages. */
function localeThatShows({ slides, cover, story, style }: Omit<Content, 'key'>): string | undefined {
  const drawn = [...slides, cover].map((each) => each?.kind === 'card' && { ...each, alt: undefined });
  return /\p{sc=Han}/u.test(JSON.stringify([drawn, story])) ? style.locale : undefined;
}

/**
 * An approval names this key, so it covers every word that goes out. A part that release 0.1 did not have counts only
 * when it is present, so that stored keys keep their meaning.
 */
export function contentKey(accountId: string, postId: number, content: Omit<Content, 'key'>): string {
  const slides = content.slides.map((each) => [each.fingerprint, 'alt' in each ? each.alt : undefined]);
  const layouts = content.slides.flatMap((each) => (each.kind === 'card' && each.layout) || []);
  const optional = Object.entries({
    layouts: layouts.length > 0 ? layouts : undefined,
    cover: content.cover?.fingerprint,
    collaborator: content.collaborator,
    story: content.story && [content.story.title, content.story.credit],
    locale: localeThatShows(content),
  }).filter(([, value]) => value !== undefined);
  return hashOf(accountId, postId, slides, content.caption, content.firstComment, ...optional);
}

/** Names exactly what a person was shown. */
export type ContentVersion = Pick<Content, 'key' | 'drawingHash'>;

export const isSameVersion = (a: ContentVersion, b: ContentVersion): boolean =>
  a.key === b.key && a.drawingHash === b.drawingHash;

/** The key of what shows on Instagram. Unlike `key`, it never covers the forum post behind an edit. */
export const visibleKeyOf = ({ visibleKey, key }: Content): string => visibleKey ?? key;

export const isEventOver = (content: Content | undefined, now: number): boolean => (content?.eventEndsAt ?? now) < now;
