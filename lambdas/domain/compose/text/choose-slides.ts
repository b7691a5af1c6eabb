import type { Card, Slide } from '../../job/content.ts';
import { type Reason, withDetails } from '../../language/reason.ts';
import type { Rule } from '../../settings/schema.ts';
import { type Credits, createCover, createSingleCard, createTextSlides } from './cards.ts';
import type { Uploads } from './find-uploads.ts';
import type { Words } from './read-words.ts';
import { shortenText } from './shorten.ts';

/** Larger carousels are documented but not known to work, so only `maxPhotos` asks for one. */
const DEFAULT_MAX_SLIDES = 10;
const VIDEO_FILE = /\.(?:mp4|m4v|mov)$/i;
const MAX_NAMED_HOSTS = 3;
const MAX_HOST_LENGTH = 260;

const ifAny = (count: number, note: Reason): Reason[] => (count > 0 ? [note] : []);

type Omission =
  | 'uploadsMissing'
  | 'videosUnsupported'
  | `pictures${'Broken' | 'Animated' | 'TooSmall' | 'Linked' | 'Hidden' | 'Attached'}`;

const describeOmitted = (code: Omission, count: number) => ifAny(count, { code, count });

function describeOtherHosts({ onOtherHosts }: Uploads): Reason[] {
  const hosts = [...new Set(onOtherHosts.map(({ source }) => new URL(source).host))];
  const named = hosts.slice(0, MAX_NAMED_HOSTS).map((host) => shortenText(host, MAX_HOST_LENGTH));
  const where = [...named, ...(hosts.length > named.length ? ['…'] : [])].join(', ');
  const count = onOtherHosts.length;
  return ifAny(count, { code: 'photosElsewhere', count, hosts: where, hostCount: hosts.length });
}

/**
 * Chooses the photos and videos, or else cards. A lone video is a reel. An empty list means that the post is skipped.
 * With `whyNoPicture`, the card goes out only if a moderator chooses it.
 */
export function chooseSlides(
  uploads: Uploads,
  rule: Rule,
  credits: Credits,
  words: Words,
): { slides: Slide[]; cover?: Card | undefined; whyNoPicture?: Reason; notes: Reason[] } {
  const { inOrder } = uploads;
  const usable = inOrder.filter(({ kind, source }) => kind === 'photo' || VIDEO_FILE.test(new URL(source).pathname));
  const losses = [
    ...describeOmitted('uploadsMissing', uploads.unresolved),
    ...describeOmitted('picturesBroken', uploads.broken),
    ...describeOmitted('picturesLinked', uploads.linked),
    ...describeOmitted('picturesHidden', uploads.hidden),
    ...describeOmitted('picturesAttached', uploads.attached),
    ...describeOtherHosts(uploads),
    ...describeOmitted('videosUnsupported', inOrder.length - usable.length),
  ];
  // Icons and reaction GIFs only decorate a text, so a post with nothing else is a text post.
  const notes = [
    ...losses,
    ...describeOmitted('picturesAnimated', uploads.animations),
    ...describeOmitted('picturesTooSmall', uploads.iconsAndStrips),
  ];

  const cover = rule.cover === 'card' ? createCover(credits, words) : undefined;
  if (usable.length === 1 && usable[0]?.kind === 'video') return { slides: usable, cover, notes };
  if (usable.length > 0) {
    const cards = cover ? [cover] : [];
    const capacity = Math.min(rule.maxPhotos, Math.max(DEFAULT_MAX_SLIDES, rule.maxPhotos) - cards.length);
    for (const kind of ['photo', 'video'] as const) {
      const count = usable.slice(capacity).filter((each) => each.kind === kind).length;
      notes.push(...ifAny(count, { code: `${kind}sBeyondLimit`, count, room: capacity }));
    }
    return { slides: [...cards, ...usable.slice(0, capacity)], notes };
  }

  const [loss, ...moreLosses] = losses;
  if (loss) {
    const offered = createSingleCard(credits, words);
    return {
      slides: offered.cards,
      whyNoPicture: withDetails(loss, ...moreLosses),
      notes: [...notes, ...offered.notes],
    };
  }
  if (rule.withoutPhoto === 'skip' || !words.text) return { slides: [], notes };
  const drawn =
    rule.withoutPhoto === 'slides'
      ? createTextSlides(credits, words, rule.maxPhotos)
      : createSingleCard(credits, words);
  return { slides: drawn.cards, notes: [...notes, ...drawn.notes] };
}
