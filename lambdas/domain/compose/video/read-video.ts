import {
  CustomSource,
  type EncodedPacket,
  EncodedPacketSink,
  Input,
  type InputAudioTrack,
  type InputTrack,
  type InputVideoTrack,
  MP4,
  Mp4OutputFormat,
  QTFF,
} from 'mediabunny';
import { type Playback, readPlayback } from './read-playback.ts';
import { readSampling } from './read-sampling.ts';
import type { TempFile } from './temp-file.ts';
import type { VideoFacts } from './video-limits.ts';

/** A track, with the seconds in which a player plays it. */
export interface PlayedTrack<Track extends InputTrack> extends Playback {
  track: Track;
}

/** The parts of a file that are published. */
export interface VideoTracks {
  picture: PlayedTrack<InputVideoTrack>;
  sound: PlayedTrack<InputAudioTrack> | undefined;
  /** Undefined if a trim left no key frame. */
  firstFrame: EncodedPacket | undefined;
  /** The second of the original at which the copy starts. */
  start: number;
  facts: VideoFacts;
}

const INDEX_ONLY = { metadataOnly: true };

export function openInput(file: TempFile): Input {
  const source = new CustomSource({
    getSize: () => file.size,
    read: (start, end) => file.read(start, end - start),
    prefetchProfile: 'fileSystem',
    // Only reading ahead can fail here. If those bytes are needed, the read that needs them fails too.
    handleUnhandledError: () => {},
  });
  return new Input({ source, formats: [MP4, QTFF] });
}

async function findPlayed<Track extends InputTrack>(file: TempFile, tracks: Track[]): Promise<PlayedTrack<Track>[]> {
  const played: PlayedTrack<Track>[] = [];
  for (const track of tracks) {
    const playback = await readPlayback(file, track);
    if (!playback.isPlayed || !(await new EncodedPacketSink(track).getFirstPacket(INDEX_ONLY))) continue;
    const start = Math.max(playback.start, await track.getFirstTimestamp());
    played.push({ ...playback, track, start, end: Math.min(playback.end, await track.computeDuration()) });
  }
  return played;
}

/** A phone may add a track of spatial sound beside the AAC track. */
async function chooseSound(tracks: PlayedTrack<InputAudioTrack>[]): Promise<PlayedTrack<InputAudioTrack> | undefined> {
  const codecs = await Promise.all(tracks.map(({ track }) => track.getCodec()));
  const supported = new Mp4OutputFormat().getSupportedAudioCodecs();
  return tracks[codecs.indexOf('aac')] ?? tracks[codecs.findIndex((codec) => codec && supported.includes(codec))];
}

const describeSound = async (track: InputAudioTrack) => ({
  codec: (await track.getCodec()) ?? 'unknown',
  channels: await track.getNumberOfChannels(),
  sampleRate: await track.getSampleRate(),
});

/**
 * A trimmed file still holds frames from before its start, and hides them with an edit list. Instagram allows no edit
 * list, and the author did not want those frames shown. So the video starts at the first key frame that is not hidden.
 */
async function findFirstFrame({ track, start, end }: PlayedTrack<InputVideoTrack>): Promise<EncodedPacket | undefined> {
  const sink = new EncodedPacketSink(track);
  let frame = await sink.getFirstKeyPacket();
  if (!frame) throw new Error('it has no key frame');
  while (frame && frame.timestamp + frame.duration / 2 < start) frame = await sink.getNextKeyPacket(frame);
  return frame && frame.timestamp < end ? frame : undefined;
}

async function describePicture(track: InputVideoTrack) {
  const codec = (await track.getCodec()) ?? String(await track.getInternalCodecId()).replace(/\W/g, '');
  const settings = (await track.getDecoderConfig())?.description;
  return {
    codec,
    width: await track.getDisplayWidth(),
    height: await track.getDisplayHeight(),
    ...readSampling(codec, settings instanceof Uint8Array ? settings : new Uint8Array()),
  };
}

/** Reads a file's index. Returns undefined if a player shows no picture. */
export async function readVideo(input: Input, file: TempFile): Promise<VideoTracks | undefined> {
  const primary = await input.getPrimaryVideoTrack();
  const [picture] = await findPlayed(file, primary ? [primary] : []);
  if (!picture) return undefined;
  const allSounds = await input.getAudioTracks();
  const sounds = await findPlayed(file, allSounds);
  const sound = await chooseSound(sounds);

  const firstFrame = await findFirstFrame(picture);
  const shownStart = Math.min(picture.start, sound?.start ?? picture.start);
  const end = Math.max(picture.end, sound?.end ?? 0);
  const losesFrames = !firstFrame || firstFrame.timestamp - firstFrame.duration / 2 > picture.start;
  // If the sound starts before a complete picture, the first frame stands still until the picture starts.
  const start = losesFrames ? (firstFrame?.timestamp ?? end) : Math.min(shownStart, firstFrame.timestamp);
  const stillSeconds = losesFrames ? 0 : picture.start - shownStart;
  const { averagePacketRate, averageBitrate } = await picture.track.computePacketStats();
  const silence = sounds.length > 0 ? 'unreadable' : allSounds.length > 0 ? 'muted' : 'none';
  const facts: VideoFacts = {
    ...(await describePicture(picture.track)),
    seconds: end - start,
    frameRate: averagePacketRate * (1 - stillSeconds / (picture.end - shownStart)),
    bitsPerSecond: averageBitrate,
    lostSeconds: Math.max(0, start - shownStart),
    soundOnlySeconds: end - picture.end,
    needsEncoding: picture.needsEncoding || sound?.needsEncoding === true,
    sound: sound ? await describeSound(sound.track) : silence,
  };
  return { picture, sound, firstFrame, start, facts };
}
