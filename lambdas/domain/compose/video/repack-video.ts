import {
  EncodedAudioPacketSource,
  type EncodedPacket,
  EncodedPacketSink,
  EncodedVideoPacketSource,
  type InputAudioTrack,
  type InputTrack,
  Mp4OutputFormat,
  Output,
  StreamTarget,
  type StreamTargetChunk,
} from 'mediabunny';
import type { PlayedTrack, VideoTracks } from './read-video.ts';
import type { TempFile } from './temp-file.ts';

const WRITE_BYTES = 2 ** 20;

/** Copies a track's packets up to the given second of the new file. */
type CopyUntil = (second: number) => Promise<void>;

/** The index gets room for this many packets. The muxer may add a few to fill gaps in the sound. */
const roomFor = async (track: InputTrack) => Math.ceil((await track.computePacketStats()).packetCount * 1.1) + 16;

/** The first packet starts at exactly 0, because any other start would need an edit list. */
async function* packetsFromZero(
  played: PlayedTrack<InputTrack>,
  { firstFrame, start }: VideoTracks,
): AsyncGenerator<EncodedPacket> {
  const { track, end } = played;
  const from = track.isVideoTrack() && firstFrame ? firstFrame.timestamp : Math.max(start, played.start);
  let isFirst = true;
  for await (const packet of new EncodedPacketSink(track).packets(track.isVideoTrack() ? firstFrame : undefined)) {
    if (packet.timestamp >= end) return;
    if (packet.timestamp < from) continue;
    yield packet.clone({ timestamp: isFirst ? 0 : packet.timestamp - start });
    isFirst = false;
  }
}

function copier(packets: AsyncGenerator<EncodedPacket>, add: (packet: EncodedPacket) => Promise<void>): CopyUntil {
  return async (second) => {
    for (let next = await packets.next(); !next.done; next = await packets.next()) {
      await add(next.value);
      if (next.value.timestamp >= second) return;
    }
  };
}

async function addPicture(output: Output, video: VideoTracks): Promise<CopyUntil> {
  const picture = video.picture.track;
  const [codec, decoderConfig] = [await picture.getCodec(), await picture.getDecoderConfig()];
  if (!codec || !decoderConfig) throw new Error('its picture has no decoder settings');
  const source = new EncodedVideoPacketSource(codec);
  output.addVideoTrack(source, {
    rotation: await picture.getRotation(),
    flip: await picture.getFlip(),
    maximumPacketCount: await roomFor(picture),
  });
  return copier(packetsFromZero(video.picture, video), (packet) => source.add(packet, { decoderConfig }));
}

async function addSound(output: Output, video: VideoTracks, played: PlayedTrack<InputAudioTrack>): Promise<CopyUntil> {
  const sound = played.track;
  const [codec, decoderConfig] = [await sound.getCodec(), await sound.getDecoderConfig()];
  if (!codec || !decoderConfig) throw new Error('its sound has no decoder settings');
  const source = new EncodedAudioPacketSource(codec);
  output.addAudioTrack(source, { maximumPacketCount: await roomFor(sound) });
  return copier(packetsFromZero(played, video), (packet) => source.add(packet, { decoderConfig }));
}

/**
 * Copies the picture and the sound, unchanged, into a new MP4 with its index first. Nothing else is copied, so the
 * place and time of filming, the camera's name and any data tracks stay behind.
 */
export async function repackVideo(video: VideoTracks, file: TempFile): Promise<void> {
  const writable = new WritableStream<StreamTargetChunk>({ write: ({ data, position }) => file.write(data, position) });
  const output = new Output({
    format: new Mp4OutputFormat({ fastStart: 'reserve' }),
    target: new StreamTarget(writable, { chunked: true, chunkSize: WRITE_BYTES }),
  });
  output.setMetadataTags({ creationTime: null });
  const tracks = [
    await addPicture(output, video),
    ...(video.sound ? [await addSound(output, video, video.sound)] : []),
  ];
  await output.start();
  // The tracks take turns. Otherwise the muxer would keep one of them in memory while it waits for the other.
  for (let second = 0; second < video.facts.seconds; second++) for (const copyUntil of tracks) await copyUntil(second);
  for (const copyUntil of tracks) await copyUntil(Number.POSITIVE_INFINITY);
  await output.finalize();
}
