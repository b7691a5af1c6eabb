import { readFileSync, writeFileSync } from 'node:fs';
import { editorSchema, SCHEMA_FILE, strictSchema } from './schema.ts';
import { PROPS_FILE, renderSettingsProps } from './settings-props.ts';
import { SETTINGS_PAGE, updateSettingsTables } from './settings-tables.ts';

writeFileSync(SCHEMA_FILE, `${JSON.stringify(editorSchema(), null, 2)}\n`);
writeFileSync(PROPS_FILE, renderSettingsProps(strictSchema()));
writeFileSync(SETTINGS_PAGE, updateSettingsTables(readFileSync(SETTINGS_PAGE, 'utf8'), strictSchema()));
