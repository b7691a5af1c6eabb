import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { loadSettings } from '../../../../lambdas/domain/settings/load.ts';

const folder = mkdtempSync(join(tmpdir(), 'templates-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** In the generated file, the setting is on line 5 and `line` is on line 7. */
function load(line: string, setting = 'caption') {
  const file = join(folder, 'bridge.yaml');
  const head = 'forum: { url: "https://forum.example.com" }\naccounts: { main: { id: "1" } }\nrules:\n  - tags: [a]';
  writeFileSync(file, `${head}\n    ${setting}: |\n      {{ title }}\n      ${line}\n`);
  return loadSettings(file);
}

it.each([
  ['{{ titel }}', /bridge.yaml, line 7: rules\[0\].caption has no variable "titel"; the variables are: title, text/],
  ['{% if false %}{{ forum.url }}{% endif %}', /line 7: .* no variable "forum.url"/],
  ['{{ title | shout }}', /line 7: .*shout/],
  ['{{ title | url_decode }}', /line 7: .*url_decode/],
  ['{{ "now" | date: "%s" }}', /line 7: .*date/],
  ['{% if title %}', /line 7: .*not closed/],
  ['{% include "package.json" %}', /line 7: .*include/],
  ['{% render "package.json" %}', /line 7: .*render/],
  ['{% layout "package.json" %}', /line 7: .*layout/],
  ['{% for n in (1..99999999) %}{% endfor %}', /limit exceeded/],
  ['{% for n in (1..3000) %}x{% endfor %}', /line 5: .*over Instagram’s 2200/],
])('refuses %s', (line, message) => expect(() => load(line)).toThrow(message));

it('checks the first comment too', () => expect(() => load('{{ x }}', 'firstComment')).toThrow(/firstComment has no/));

it.each([
  ['@{{ username }}', /line 5: rules\[0\].caption puts @ before a forum name/],
  ['{{ author | prepend: "@" }}', /puts @ before/],
  ['#a #b #c #d #e #f', /has 6 hashtags/],
])('warns of %s', (line, message) => expect(load(line).warnings).toEqual([expect.stringMatching(message)]));

it('takes a template’s own variables and loops', () => {
  const line =
    '{% assign n = tags.size %}{% for t in tags %}#{{ t }}{{ forloop.index }}{{ n }}{% endfor %}{{ tags[0] }}';
  expect(load(line).warnings).toEqual([]);
});
