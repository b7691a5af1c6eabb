import type { JsonSchema } from './schema.ts';

export const PROPS_FILE = new URL('../infra/settings-props.ts', import.meta.url);

const HEADER = `// Generated from lambdas/domain/settings/schema.ts by \`npm run schema\`. Do not edit.
import type { SettingsInput } from '../lambdas/domain/settings/schema.ts';

type OneOrMany<T> = T | T[];
type ItemOf<T> = Extract<T, unknown[]>[number];
`;

const hasProperties = (schema: unknown): schema is JsonSchema & { properties: object } =>
  typeof schema === 'object' && schema !== null && 'properties' in schema;

/** `inputType` is the TypeScript expression for this setting's type within `SettingsInput`. */
function renderType(schema: JsonSchema, inputType: string, indent: string): string {
  const { items, additionalProperties: values } = schema;
  if (hasProperties(schema)) return renderObject(schema, `NonNullable<${inputType}>`, indent);
  if (hasProperties(items)) return `OneOrMany<${renderObject(items, `ItemOf<${inputType}>`, indent)}>`;
  if (hasProperties(values)) return `Record<string, ${renderObject(values, `${inputType}[string]`, indent)}>`;
  return inputType;
}

function renderObject({ properties = {}, required = [] }: JsonSchema, inputType: string, indent: string): string {
  const inner = `${indent}  `;
  const lines = Object.entries(properties).flatMap(([name, schema]) => {
    if (typeof schema !== 'object') return [];
    const type = renderType(schema, `${inputType}['${name}']`, inner);
    const member = `${inner}${name}${required.includes(name) ? '' : '?'}: ${type};`;
    return schema.description ? [`${inner}/** ${schema.description} */`, member] : [member];
  });
  return ['{', ...lines, `${indent}}`].join('\n');
}

/** The construct's props as TypeScript source, with each setting's description as TSDoc for editors. */
export const renderSettingsProps = (schema: JsonSchema): string =>
  `${HEADER}\nexport interface SettingsProps ${renderObject(schema, 'SettingsInput', '')}\n`;
