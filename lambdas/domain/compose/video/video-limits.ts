import type { Reason } from '../../language/reason.ts';
import { fillsFrame } from '../pictures/frame-size.ts';
import type { Size } from '../pictures/raster.ts';
import type { Sampling } from './read-sampling.ts';

/** Instagram's limits for a video. Each result follows the video's name in a sentence. */

export const MAX_VIDEO_BYTES = 300 * 2 ** 20;
const [MIN_SECONDS, MAX_SECONDS] = [3, 15 * 60];
const [MIN_FRAME_RATE, MAX_FRAME_RATE] = [23, 60];
/** Meta documents no limit for a video in a carousel. Other clients keep to this one. */
const MAX_CAROUSEL_SECONDS = 60;
const MAX_WIDTH = 1920;
const MAX_RATIO = 10;
const MAX_MEGABITS = 25;
const MAX_SAMPLE_RATE = 48_000;
/** A smaller difference at the start or the end of a video is not worth a note. */
const NOTICEABLE_SECONDS = 0.5;

export interface VideoFacts extends Sampling {
  /** `avc` is H.264. */
  codec: string;
  seconds: number;
  /** The size as shown, after the rotation. */
  width: number;
  height: number;
  frameRate: number;
  bitsPerSecond: number;
  /** How much of a trimmed video lies before its first key frame, and so cannot be kept. */
  lostSeconds: number;
  /** How long the sound goes on after the picture has ended. */
  soundOnlySeconds: number;
  /** The file holds an edit that a copy would undo. */
  needsEncoding: boolean;
  sound: { codec: string; channels: number; sampleRate: number } | 'none' | 'muted' | 'unreadable';
}

/** Such as 15:01. Rounding away from the limit keeps a refused length from reading as an allowed one. */
function formatLength(seconds: number): string {
  const whole = seconds < 60 ? Math.floor(seconds + 0.0005) : Math.ceil(seconds - 0.001);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, '0')}`;
}

const describeLength = (seconds: number) =>
  seconds < 60 ? `${Math.floor(seconds * 10 + 0.01) / 10} seconds` : `${formatLength(seconds)} minutes`;

/** Why a video cannot go out: the code for moderators, and the words for the admin. */
export type VideoRefusal = [
  { code: 'fileDamaged' | 'fileTooLarge' | 'videoEncoding' } | { code: 'videoLength'; length: string },
  string,
];

export function findRefusal({ codec, seconds, lostSeconds, needsEncoding }: VideoFacts): VideoRefusal | undefined {
  const exportAgain = (why: string): VideoRefusal => [
    { code: 'videoEncoding' },
    `${why} Export it again as an MP4 with H.264.`,
  ];
  if (codec !== 'avc' && codec !== 'hevc')
    return exportAgain(`uses the codec ${codec.toUpperCase()}, and Instagram takes only H.264 and HEVC.`);
  if (needsEncoding)
    return exportAgain(
      'was cut, cropped or changed in speed without being encoded again, so the file still holds the original.',
    );
  const rounded = Number(seconds.toFixed(3));
  if (rounded >= MIN_SECONDS && rounded <= MAX_SECONDS) return undefined;
  if (rounded < MIN_SECONDS && seconds + lostSeconds >= MIN_SECONDS - 0.001)
    return exportAgain('was trimmed between two key frames, and less than 3 seconds of it can be copied.');
  const length = rounded < MIN_SECONDS ? seconds + lostSeconds : seconds;
  return [
    { code: 'videoLength', length: formatLength(length) },
    `is ${describeLength(length)} long, and Instagram takes 3 seconds to 15 minutes.`,
  ];
}

/** Meta documents more limits, but is reported to take videos beyond them. So these are only notes. */
export function describeRisks(facts: VideoFacts, video: Reason): Reason[] {
  const { width, height, sound, lostSeconds, soundOnlySeconds, chroma } = facts;
  const frameRate = Math.round(facts.frameRate);
  const megabits = Math.round(facts.bitsPerSecond / 1e6);
  const audio = typeof sound === 'object' ? sound : undefined;
  const found: (Reason | false | undefined)[] = [
    (frameRate < MIN_FRAME_RATE || frameRate > MAX_FRAME_RATE) && {
      code: 'excessFrameRate',
      frameRate,
      min: MIN_FRAME_RATE,
      limit: MAX_FRAME_RATE,
    },
    width > MAX_WIDTH && { code: 'excessWidth', width, height, limit: MAX_WIDTH },
    width / height > MAX_RATIO && { code: 'excessShape', limit: MAX_RATIO },
    megabits > MAX_MEGABITS && { code: 'excessBitRate', megabits, limit: MAX_MEGABITS },
    chroma !== '4:2:0' && { code: 'excessChroma', chroma },
    facts.isInterlaced && { code: 'excessInterlacing' },
    audio && audio.codec !== 'aac' && { code: 'excessSoundCodec', codec: audio.codec.toUpperCase() },
    audio && audio.channels > 2 && { code: 'excessChannels', count: audio.channels },
    audio && audio.sampleRate > MAX_SAMPLE_RATE && { code: 'excessSampleRate', kilohertz: audio.sampleRate / 1000 },
  ];
  const excesses = found.flatMap((each) => each || []);
  const notes: Reason[] = [];
  if (excesses.length > 0) notes.push({ code: 'videoBeyondLimits', video, excesses });
  if (sound === 'unreadable') notes.push({ code: 'videoSilent', video });
  if (sound === 'muted') notes.push({ code: 'videoMuted', video });
  if (soundOnlySeconds >= NOTICEABLE_SECONDS)
    notes.push({ code: 'videoSoundLonger', video, seconds: soundOnlySeconds.toFixed(1) });
  if (lostSeconds >= NOTICEABLE_SECONDS) notes.push({ code: 'videoTrimmed', video, seconds: lostSeconds.toFixed(1) });
  return notes;
}

/** Instagram crops every slide of a carousel to one shape, which is that of `frame`. */
export function describeCarouselRisks(facts: VideoFacts, video: Reason, frame: Size): Reason[] {
  const notes: Reason[] = [];
  if (Math.round(facts.seconds) > MAX_CAROUSEL_SECONDS)
    notes.push({ code: 'videoLongForCarousel', video, limit: MAX_CAROUSEL_SECONDS });
  if (!fillsFrame(facts, frame)) notes.push({ code: 'videoCropped', video });
  return notes;
}
