import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import sharp from 'sharp';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { readWholeFile } from '../../../../lambdas/domain/compose/renderer.ts';
import { createMp4 } from '../../../features/publish/mp4.ts';
import { inWords } from '../../../in-words.ts';
import { permanentError } from '../pictures/pixels.ts';
import { createContent, createRenderer } from '../pictures/render-case.ts';

const [FFMPEG, FFPROBE] = ['/usr/bin/ffmpeg', '/usr/bin/ffprobe'];
const folder = mkdtempSync(join(tmpdir(), 'bridge-playback-'));
afterAll(() => rmSync(folder, { recursive: true }));

const picture = (seconds: number) => `-f lavfi -i testsrc=s=90x160:r=30:d=${seconds}`;
const sound = (seconds: number, rate = 48_000) => `-f lavfi -i sine=r=${rate}:d=${seconds}`;

/** The file has its index last, so a box of the index can grow without moving the frames. */
function ffmpeg(options: string, name = 'made.mp4'): Buffer {
  execFileSync(FFMPEG, `-v error -y ${options} ${name}`.split(/ +/), { cwd: folder });
  return readFileSync(join(folder, name));
}

const encode = (inputs: string, options = '', name?: string) =>
  ffmpeg(`${inputs} -threads 1 -c:v libx264 -preset veryfast -pix_fmt yuv420p -c:a aac -b:a 16k ${options}`, name);

let plain: Buffer | undefined;
function twelveSeconds(): Buffer {
  plain ??= encode(`${picture(12)} ${sound(12)}`, '-g 30 -bf 0');
  return Buffer.from(plain);
}

const [PICTURE, SOUND] = [0, 1];

/** Where a box of this type begins, in the given track. */
function findBox(file: Buffer, track: number, type: string): number {
  let at = file.lastIndexOf('moov');
  for (let index = 0; index <= track; index++) at = file.indexOf('trak', at + 1);
  return (type === 'moov' ? file.lastIndexOf(type) : file.indexOf(type, at)) - 4;
}

function words(...values: number[]): Buffer {
  const bytes = Buffer.alloc(4 * values.length);
  for (const [index, value] of values.entries()) bytes.writeInt32BE(value, 4 * index);
  return bytes;
}

/** Puts a new box in front of the box `before`, which it replaces if both have one type. `path` lists its parents. */
function addBox(track: number, path: string[], before: string, type: string, contents: Buffer): Buffer {
  const file = twelveSeconds();
  const at = findBox(file, track, before);
  const box = Buffer.concat([words(contents.length + 8), Buffer.from(type), contents]);
  for (const parent of path.map((each) => findBox(file, track, each)))
    file.writeUInt32BE(file.readUInt32BE(parent) + box.length, parent);
  if (type === before) file.write('free', at + 4);
  return Buffer.concat([file.subarray(0, at), box, file.subarray(at)]);
}

/** Each edit is its seconds, the second at which it starts in the track or -1 for a pause, and its speed. */
function withEdits(track: number, ...edits: number[][]): Buffer {
  const timescale = track === PICTURE ? 15_360 : 48_000;
  const entries = edits.flatMap(([seconds, from, rate = 1]) => [
    seconds * 1000,
    from < 0 ? -1 : from * timescale,
    rate << 16,
  ]);
  return addBox(track, ['moov', 'trak', 'edts'], 'elst', 'elst', words(0, edits.length, ...entries));
}

const withCrop = (width: number, height: number) =>
  addBox(
    PICTURE,
    ['moov', 'trak', 'mdia', 'minf', 'stbl', 'stsd', 'avc1'],
    'avcC',
    'clap',
    words(width, 1, height, 1, 0, 1, 0, 1),
  );

function withZeroInSoundHeader(offset: number): Buffer {
  const file = twelveSeconds();
  file.writeUInt16BE(0, findBox(file, SOUND, 'tkhd') + 8 + offset);
  return file;
}

async function render(...files: Buffer[]) {
  const slides = files.map((file, index) => ({
    kind: file.includes('ftyp') ? ('video' as const) : ('photo' as const),
    source: String(index),
    fingerprint: '',
  }));
  const session = await createRenderer().open(createContent(slides), (source) =>
    Readable.from([files[Number(source)]]),
  );
  onTestFinished(() => session.close());
  return Promise.all(files.map((_, index) => session.render(index)));
}

/** What ffprobe finds in the copy when it decodes every frame, even one that an edit list would hide. */
async function publish(original: Buffer) {
  const [file] = await render(original);
  const bytes = await readWholeFile(file);
  expect(bytes.subarray(0, bytes.indexOf('mdat')).includes('elst')).toBe(false);
  writeFileSync(join(folder, 'copy.mp4'), bytes);
  const options = '-v error -count_frames -show_streams -of json copy.mp4'.split(' ');
  const [video, audio] = JSON.parse(execFileSync(FFPROBE, options, { cwd: folder, encoding: 'utf8' })).streams;
  return {
    frames: Number(video.nb_read_frames),
    pictureSeconds: Number(video.duration),
    soundSeconds: audio && (audio.nb_read_frames * 1024) / audio.sample_rate,
    sampleRate: audio && Number(audio.sample_rate),
    notes: inWords(file.notes).join(' '),
  };
}

const about = (seconds: number) => expect.toSatisfy((value: number) => Math.abs(value - seconds) < 0.1);
const saying = (words: RegExp) => expect.stringMatching(words);

describe.skipIf(!existsSync(FFPROBE) || !existsSync(FFMPEG))('a video goes out as a player shows it', () => {
  it.each([
    ['a removed middle', () => withEdits(PICTURE, [4, 0], [4, 8])],
    ['a removed middle of the sound', () => withEdits(SOUND, [4, 0], [4, -1], [4, 8])],
    ['another speed', () => withEdits(PICTURE, [6, 0, 2])],
    ['a cropped width', () => withCrop(45, 160)],
    ['a cropped height', () => withCrop(90, 140)],
  ])('refuses %s', async (_, make) => {
    await expect(render(make())).rejects.toMatchObject(permanentError(/without being encoded again.*Export it again/));
  });

  it.each([
    ['no edit', twelveSeconds, { frames: 360, soundSeconds: about(12), notes: '' }],
    ['a camera’s crop', () => withCrop(90, 158), { frames: 360, notes: '' }],
    ['a picture that ends early', () => withEdits(PICTURE, [4, 0]), { frames: 120, soundSeconds: about(12) }],
    ['sound that ends early', () => withEdits(SOUND, [4, 0]), { frames: 360, soundSeconds: about(4) }],
    [
      'a hidden start of the picture',
      () => withEdits(PICTURE, [4, -1], [8, 4]),
      { frames: 240, pictureSeconds: about(12) },
    ],
    ['a hidden start of the sound', () => withEdits(SOUND, [4, -1], [8, 4]), { frames: 360, soundSeconds: about(8) }],
    ['sound that is one pause', () => withEdits(SOUND, [12, -1]), { soundSeconds: undefined }],
    ['disabled sound', () => withZeroInSoundHeader(2), { soundSeconds: undefined, notes: saying(/switched off/) }],
    ['muted sound', () => withZeroInSoundHeader(36), { soundSeconds: undefined, notes: saying(/switched off/) }],
    [
      'sound that outlasts the picture',
      () => encode(`${picture(4)} ${sound(10)}`),
      { frames: 120, soundSeconds: about(10), notes: saying(/6\.0 seconds after/) },
    ],
    ['2 seconds of picture and 8 of sound', () => encode(`${picture(2)} ${sound(8)}`), { soundSeconds: about(8) }],
    [
      'sound that starts before the picture',
      () => encode(`-itsoffset 2 ${picture(8)} ${sound(10)}`, '-vsync passthrough'),
      { frames: 240, soundSeconds: about(10) },
    ],
    [
      'a second sound track as the default',
      () =>
        encode(
          `${picture(4)} ${sound(4)} ${sound(4, 44_100)}`,
          '-map 0 -map 1 -map 2 -disposition:a:0 0 -disposition:a:1 default',
        ),
      { sampleRate: 44_100, notes: '' },
    ],
    [
      'fragments',
      () => encode(`${picture(4)} ${sound(4)}`, '-g 30 -movflags frag_keyframe+delay_moov'),
      { frames: 120, soundSeconds: about(4), notes: '' },
    ],
    [
      '4:4:4 colour',
      () => encode(picture(4), '-pix_fmt yuv444p'),
      { notes: saying(/has 4:4:4 colour instead of 4:2:0\./) },
    ],
    [
      '4:2:2 colour',
      () => encode(picture(4), '-pix_fmt yuv422p'),
      { notes: saying(/has 4:2:2 colour instead of 4:2:0\./) },
    ],
    ['interlacing', () => encode(picture(4), '-flags +ildct'), { notes: saying(/has an interlaced picture\./) }],
    ['the Baseline profile', () => encode(picture(4), '-profile:v baseline'), { frames: 120, notes: '' }],
  ])('copies a file with %s', async (_, make, expected) => {
    expect(await publish(make())).toMatchObject(expected);
  });

  it.each([1, 4])('names a trim at second %i that leaves too little after a key frame', async (start) => {
    encode(`${picture(14)} ${sound(14)}`, '-sc_threshold 0', 'whole.mp4');
    const trimmed = ffmpeg(`-ss ${start} -i whole.mp4 -t 6 -c copy`);
    await expect(render(trimmed)).rejects.toMatchObject(permanentError(/was trimmed between two key frames/));
  });
});

describe('a video in a carousel', () => {
  const widePhoto = () =>
    sharp({ create: { width: 1600, height: 900, channels: 3, background: 'teal' } })
      .jpeg()
      .toBuffer();

  it('sets the shape of the photos when it comes first', async () => {
    const [video, photo] = await render(await createMp4({ width: 72, height: 128 }), await widePhoto());
    expect(await sharp(await readWholeFile(photo)).metadata()).toMatchObject({ width: 1080, height: 1350 });
    expect(inWords(video.notes)).toEqual([saying(/Instagram will crop it/)]);
  });

  it.each([
    [{}, []],
    [{ width: 72, height: 128 }, [/Instagram will crop it/]],
    [{ seconds: 60 }, []],
    [{ seconds: 61 }, [/longer than 60 seconds/]],
  ])('of %j after a wide photo has the notes %s', async (options, notes) => {
    const [, video] = await render(await widePhoto(), await createMp4(options));
    expect(inWords(video.notes)).toEqual(notes.map((note) => saying(note)));
  });

  it('has no such notes as a reel', async () => {
    const [video] = await render(await createMp4({ seconds: 61, width: 72, height: 128 }));
    expect(video.notes).toEqual([]);
  });
});
