/**
 * The format in which every item is written. Raise it for every release that adds a stored field, because an older
 * writer drops the fields that it does not know.
 */
export const FORMAT = 3;

export type Body = Record<string, unknown>;

/** Each step takes a body of the format that is its key, and returns a body of the next format. */
export type Upgrades = Partial<Record<number, (body: Body) => Body>>;

export function upgradeBody(stored: Body, format: number, upgrades: Upgrades = {}): Body {
  let body = stored;
  for (let from = format; from < FORMAT; from++) body = upgrades[from]?.(body) ?? body;
  return body;
}

/** Maps a field's old name to its new name. A pair also gives the new names of the fields inside it. */
export interface NewNames {
  [oldName: string]: string | [newName: string, inner: NewNames];
}

const isBody = (value: unknown): value is Body => typeof value === 'object' && value !== null;

function renameInside(value: unknown, names: NewNames): unknown {
  if (Array.isArray(value)) return value.map((each) => renameInside(each, names));
  return isBody(value) ? renameFields(value, names) : value;
}

export function renameFields(fields: Body, names: NewNames): Body {
  const renamed: Body = {};
  for (const [name, value] of Object.entries(fields)) {
    const target = names[name] ?? name;
    if (typeof target === 'string') renamed[target] = value;
    else renamed[target[0]] = renameInside(value, target[1]);
  }
  return renamed;
}

/** Formats 1 and 2 stored sentences. They are shown as they are. */
const SENTENCE_FIELDS = ['reason', 'cause', 'note', 'notes'];

/** Turns each stored sentence, at any depth, into a reason. */
export function withSentencesAsReasons(fields: Body): Body {
  function upgrade(value: unknown, isSentence: boolean): unknown {
    if (Array.isArray(value)) return value.map((each) => upgrade(each, isSentence));
    if (isBody(value)) return withSentencesAsReasons(value);
    return isSentence && typeof value === 'string' ? { code: 'other', text: value } : value;
  }
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [name, upgrade(value, SENTENCE_FIELDS.includes(name))]),
  );
}
