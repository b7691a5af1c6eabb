import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { expect, it, onTestFinished } from 'vitest';
import { readSettingsFile } from '../../../cli/options.ts';
import { DiscourseInstagramBridge } from '../../../infra/index.ts';
import { SettingsError } from '../../../lambdas/domain/settings/load.ts';
import { settingsSchema } from '../../../lambdas/domain/settings/schema.ts';

const SETTINGS = {
  forum: { url: 'https://forum.example.com' },
  accounts: { main: { id: '17841400000000001' } },
  rules: [{ wholeForum: true }],
  messages: 'words.yaml',
};

function createFolder(messages) {
  const folder = mkdtempSync(join(tmpdir(), 'bridge-messages-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'bridge.yaml'), JSON.stringify(SETTINGS));
  if (messages !== undefined) writeFileSync(join(folder, 'words.yaml'), messages);
  return folder;
}

const load = (messages) => readSettingsFile({ config: join(createFolder(messages), 'bridge.yaml') });

it.each(['captionCredit: Made by {author}', '\uFEFF{\r\n\t"captionCredit": "Made by {author}"\r\n}'])(
  'puts the file %j into the settings that the functions get',
  (source) => {
    const copy = JSON.parse(JSON.stringify(load(source).input));
    expect(settingsSchema.parse(copy).messages).toEqual({ captionCredit: 'Made by {author}' });
  },
);

it('accepts an empty file, a plural and the name of a command', () => {
  expect(load('# Nothing yet.').settings.messages).toEqual({});
  load('picturesBroken: "{count, plural, one {# is} other {# are}} broken. {RETRY}"');
});

it.each([
  [undefined, 'messages names words.yaml, but there is no file at'],
  ['byline: By {author}', 'messages.byline is not a message'],
  ['captioncredit: By {author}', 'did you mean captionCredit?'],
  ['captionCredit: By {name}', 'messages.captionCredit has the unknown placeholder {name}; it can have {author}'],
  ['picturesBroken: "{count, plural, other {by {who}}}"', 'unknown placeholder {who}'],
  ['captionCredit: By {author', 'messages.captionCredit is not a valid ICU message'],
  ['captionCredit: By {{ author }}', 'messages.captionCredit is not a valid ICU message'],
  ['captionCredit: By {author, date}', 'cannot format {author} as a date'],
  ['captionCredit:', 'messages.captionCredit is empty'],
  ['captionCredit: {author}', 'line 1: captionCredit must be one text'],
  ['captionCredit: Autor: {author}', 'Put a message in quotes'],
  ['captionCredit: By {author} #club', 'unquoted #'],
  ['de:\n  captionCredit: Von {author}', 'de must be one text'],
  ['- captionCredit', 'must hold `key: message` lines'],
])('refuses %j', (source, expected) => {
  expect(() => load(source)).toThrow(SettingsError);
  expect(() => load(source)).toThrow(expected);
});

it('reads and checks the file in the construct too', () => {
  const folder = createFolder('byline: By {author}');
  const stack = new Stack(new App({ outdir: folder }), 'Stack');
  expect(() => new DiscourseInstagramBridge(stack, 'Bridge', { ...SETTINGS, folder })).toThrow('messages.byline');
});
