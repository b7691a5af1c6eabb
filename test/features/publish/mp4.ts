import { readFileSync } from 'node:fs';
import {
  ALL_FORMATS,
  BufferSource,
  BufferTarget,
  EncodedPacket,
  EncodedPacketSink,
  EncodedVideoPacketSource,
  Input,
  MP4,
  Mp4OutputFormat,
  Output,
} from 'mediabunny';

/** One of the small files in test/fixtures/videos, which ffmpeg made. */
export const sampleVideo = (name: string): Buffer =>
  readFileSync(new URL(`../../fixtures/videos/${name}`, import.meta.url));

const sample = await new Input({
  source: new BufferSource(sampleVideo('trimmed.m4v')),
  formats: [MP4],
}).getPrimaryVideoTrack();
const config = await sample.getDecoderConfig();
const keyFrame = await new EncodedPacketSink(sample).getFirstPacket();

/** An H.264 unit that decoders skip. */
function filler(bytes: number): Buffer {
  const unit = Buffer.alloc(4 + Math.max(2, bytes), 0xff);
  unit.writeUInt32BE(unit.length - 4);
  unit[4] = 12;
  unit[unit.length - 1] = 0x80;
  return unit;
}

/** A silent H.264 video of at least this many bytes, with its index last. */
export async function createMp4({
  bytes = 0,
  seconds = 4,
  frameRate = 24,
  width = 128,
  height = 72,
} = {}): Promise<Buffer> {
  const output = new Output({ format: new Mp4OutputFormat({ fastStart: false }), target: new BufferTarget() });
  const source = new EncodedVideoPacketSource('avc');
  output.addVideoTrack(source);
  await output.start();
  const count = Math.round(seconds * frameRate);
  const frame = Buffer.concat([keyFrame.data, filler(Math.ceil(bytes / count))]);
  const { codec, description } = config;
  const decoderConfig = { codec, description, codedWidth: width, codedHeight: height };
  for (let index = 0; index < count; index++)
    await source.add(new EncodedPacket(frame, 'key', index / frameRate, 1 / frameRate), { decoderConfig });
  await output.finalize();
  return Buffer.from(output.target.buffer);
}

/** The bytes of a video's frames, which repacking must not change. */
export async function framesOf(file: Buffer): Promise<Buffer> {
  const track = await new Input({ source: new BufferSource(file), formats: ALL_FORMATS }).getPrimaryVideoTrack();
  const frames: Uint8Array[] = [];
  for await (const { data } of new EncodedPacketSink(track).packets()) frames.push(data);
  return Buffer.concat(frames);
}
