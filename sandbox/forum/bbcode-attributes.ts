import { escapeHtml } from './markup.ts';

export type Attributes = Record<string, string | undefined>;

const ATTRIBUTE = /(?<![\w-])([\w-]+)=(?:["“]([^"”]*)["”]|'([^']*)'|(\S*))/g;

/** Reads the `name=value` pairs of a BBCode tag. A value with spaces is in quotes. */
export const readAttributes = (text: string): Attributes =>
  Object.fromEntries(
    [...text.matchAll(ATTRIBUTE)].map(([, name, double, single, bare]) => [name, double ?? single ?? bare]),
  );

/** `allDay` becomes `data-all-day`. */
export const dataAttributes = (attributes: Attributes): string =>
  Object.entries(attributes)
    .map(([name, value]) =>
      value ? ` data-${name.replace(/(?<=.)[A-Z]/g, '-$&').toLowerCase()}="${escapeHtml(value)}"` : '',
    )
    .join('');
