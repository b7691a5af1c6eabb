import {
  CustomSource,
  type EncodedPacket,
  EncodedPacketSink,
  Input,
  type InputAudioTrack,
  type InputVideoTrack,
  MP4,
  Mp4OutputFormat,
  QTFF,
} from 'mediabunny';
import { readShownLength } from './boxes.ts';
import type { TempFile } from './temp-file.ts';
import type { VideoFacts } from './video-limits.ts';

/** The parts of a file that are published. */
export interface VideoTracks {
  picture: InputVideoTrack;
  sound: InputAudioTrack | undefined;
  firstFrame: EncodedPacket;
  /** In seconds, on the file's own timeline. */
  end: number;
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

/** A phone may add a track of spatial sound beside the AAC track. */
async function chooseSound(tracks: InputAudioTrack[]): Promise<InputAudioTrack | undefined> {
  const codecs = await Promise.all(tracks.map((track) => track.getCodec()));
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
async function findFirstFrame(track: InputVideoTrack): Promise<EncodedPacket | null> {
  const sink = new EncodedPacketSink(track);
  let frame = await sink.getFirstKeyPacket();
  while (frame && frame.timestamp + frame.duration / 2 < 0) frame = await sink.getNextKeyPacket(frame);
  return frame;
}

/** Reads a file's index. Returns undefined if the file has no picture. */
export async function readVideo(input: Input, file: TempFile): Promise<VideoTracks | undefined> {
  const picture = await input.getPrimaryVideoTrack();
  if (!picture || !(await new EncodedPacketSink(picture).getFirstPacket(INDEX_ONLY))) return undefined;
  const firstFrame = await findFirstFrame(picture);
  if (!firstFrame) throw new Error('it has no key frame after its start');

  const sounds = await input.getAudioTracks();
  const sound = await chooseSound(sounds);
  const end = Math.min(await picture.computeDuration(), (await readShownLength(file)) ?? Number.POSITIVE_INFINITY);
  const { averagePacketRate, averageBitrate } = await picture.computePacketStats();
  const facts: VideoFacts = {
    codec: (await picture.getCodec()) ?? String(await picture.getInternalCodecId()).replace(/\W/g, ''),
    seconds: end - firstFrame.timestamp,
    width: await picture.getDisplayWidth(),
    height: await picture.getDisplayHeight(),
    frameRate: averagePacketRate,
    bitsPerSecond: averageBitrate,
    lostSeconds: (await picture.getFirstTimestamp()) < 0 ? firstFrame.timestamp : 0,
    sound: sound ? await describeSound(sound) : sounds.length > 0 ? 'unreadable' : 'none',
  };
  return { picture, sound, firstFrame, end, facts };
}
