import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadSettings } from '../../../lambdas/domain/settings/load.ts';
import { scratch } from '../../cli/cli-harness.ts';

const CLEAN = `forum:
  url: https://forum.example.com/sub
accounts:
  main:
    id: "17841400000000001"
rules:
  - categories: [showcase]
    tags: [instagram]
    delay: 5m
`;

function load(source) {
  const file = join(scratch(), 'bridge.yaml');
  writeFileSync(file, source);
  return loadSettings(file).settings;
}

test.each([
  ['a BOM and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['CR alone', CLEAN.replaceAll('\n', '\r')],
  ['a quoted number', `${CLEAN}maxBacklog: "5000"\n`],
  ['an unquoted id', CLEAN.replaceAll('"', '')],
  ['another letter case', CLEAN.replace('showcase', 'ShowCase').replace('instagram', 'Instagram').replace('5m', '5M')],
  ['one value for a list', CLEAN.replace('[showcase]', 'showcase').replace('[instagram]', '"#instagram"')],
  ['a trailing slash', CLEAN.replace('/sub', '/sub/')],
  ['a pasted page', CLEAN.replace('/sub', '/sub/t/hello/12?u=me')],
  ['a pasted tag', CLEAN.replace('[instagram]', 'https://forum.example.com/sub/tag/instagram/7')],
  ['comments', CLEAN.replace('5m', '5m # for edits').replace('forum:', 'forum: # ours')],
])('%s reads as the clean file does', (_, source) => {
  expect(load(source)).toEqual(load(CLEAN));
  expect(load(source).accounts[0].id).toBe('17841400000000001');
});

test.each([
  ['an unknown setting', CLEAN.replace('delay', 'dealy'), /line 9: rules\[0\]\.dealy is not a setting/],
  ['a bare number', CLEAN.replace('5m', '5'), /line 9: rules\[0\]\.delay must be a duration/],
  ['no scheme', CLEAN.replace('https://', ''), /line 2: forum\.url must start with https/],
  ['a missing id', CLEAN.replace('id: "17841400000000001"', 'minGap: 1h'), /line 4: accounts\.main\.id is missing/],
  ['a handle for an id', CLEAN.replace('17841400000000001', '@club'), /line 5: .*numeric id/],
  ['an unquoted hashtag', CLEAN.replace('[instagram]', '#instagram'), /line 8: .*unquoted #/],
  ['an emptied list', CLEAN.replace(' [instagram]', ''), /line 8: rules\[0\]\.tags.* has no value/],
  ['commas without brackets', CLEAN.replace('[showcase]', 'showcase, chat'), /line 7: .*several names/],
  ['a rule for everything', CLEAN.replace('[showcase]', '[]').replace('[instagram]', '[]'), /line 7: .*wholeForum/],
  [
    'allowPrivate by tag alone',
    CLEAN.replace('categories: [showcase]', 'allowPrivate: true'),
    /line 7: .*needs `categories`/,
  ],
  ['tabs', CLEAN.replace('  url', '\turl'), /line 2: .*Indent with spaces/],
  ['a Markdown fence', `\`\`\`yaml\n${CLEAN}\`\`\`\n`, /line 1: .*Markdown fence/],
  ['a no-break space', CLEAN.replace('delay: ', 'delay:\u00A0'), /line 9: .*no-break/],
  ['no-break indentation', CLEAN.replace('  url', '\u00A0\u00A0url'), /line 2: .*no-break/],
  ['curly quotes', CLEAN.replace('instagram', '“instagram”'), /line 8: .*curly quotes/],
  ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), /not UTF-8/],
  ['a huge file', '#'.repeat(300_000), /over 256 KB/],
  ['an empty file', '', /has no settings/],
])('%s is refused, with the cause', (_, source, message) => {
  expect(() => load(source)).toThrow(message);
});
