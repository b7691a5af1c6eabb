import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import * as z from 'zod';
import { editorSchema, SCHEMA_FILE, strictSchema } from '../../../build/schema.ts';
import { PROPS_FILE, renderSettingsProps } from '../../../build/settings-props.ts';
import { SETTINGS_PAGE, updateSettingsTables } from '../../../build/settings-tables.ts';
import { checkSettings } from '../../../lambdas/domain/settings/load.ts';

const schema = JSON.parse(readFileSync(SCHEMA_FILE, 'utf8'));
const findSchemaErrors = (yaml: string) => z.fromJSONSchema(schema).safeParse(parse(yaml)).error?.issues ?? [];

const LOOSE = `name: Club-Bridge
forum: { url: "https://forum.example.com/latest", publicUrl: None, mediaHosts: cdn.example.com }
accounts:
  main: { id: "17841400000000001", graphVersion: V27.0, minGap: 0, dailyLimit: "5", hours: { days: Mon, from: " 9:00" } }
rules: { categories: 12, tags: [Instagram], fit: Blur, exclude: { users: "@bot" } }
brand: { background: "#FFF" }
`;

test('the committed schema is up to date; `npm run schema` writes it', () => {
  expect(schema).toEqual(editorSchema());
});

test('the construct’s props are fresh, and have the descriptions as TSDoc; `npm run schema` writes them', () => {
  const props = readFileSync(PROPS_FILE, 'utf8');
  expect(props).toBe(renderSettingsProps(strictSchema()));
  expect(props).toMatch(/between two posts.*\*\/\s+minGap\?:/);
});

test('the tables of the settings page are up to date; `npm run schema` writes them', () => {
  const page = readFileSync(SETTINGS_PAGE, 'utf8');
  expect(page).toContain('| `minGap` | 15m | The shortest time between two posts. |');
  expect(updateSettingsTables(page.replace('| 15m |', '| 1h |'), strictSchema())).toBe(page);
});

test('it gives each setting its own description', () => {
  const rule = schema.properties.rules.anyOf[0].items.properties;
  expect(rule.categories.description).toContain('Slugs');
  expect(rule.exclude.properties.categories.description).toBeUndefined();
  expect(schema.properties.accounts.additionalProperties.properties.minGap.description).toContain('between two posts');
});

test('it accepts what the loader accepts', () => {
  expect(() => checkSettings(parse(LOOSE))).not.toThrow();
  expect(findSchemaErrors(LOOSE)).toEqual([]);
  expect(findSchemaErrors(LOOSE.replace('"17841400000000001"', '17841400000000001'))).toEqual([]);
  expect(findSchemaErrors(readFileSync(new URL('bridge.example.yaml', SCHEMA_FILE), 'utf8'))).toEqual([]);
});

test.each([
  ['fit', 'fitt'],
  ['Blur', 'stretch'],
  ['url', 'address'],
])('it marks %s mistyped as %s', (right, wrong) => {
  expect(findSchemaErrors(LOOSE.replace(right, wrong))).not.toEqual([]);
});

test('collaborate needs the profile field that holds the handle', () => {
  const settings = { forum: { url: 'https://forum.example.com' }, accounts: { main: { id: '1' } } };
  expect(() => checkSettings({ ...settings, rules: [{ tags: ['a'], collaborate: true }] })).toThrow(
    /collaborate.*needs `forum.userFields.handle`/,
  );
});
