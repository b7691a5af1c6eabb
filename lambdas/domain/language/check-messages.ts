import { IntlMessageFormat } from 'intl-messageformat';
import { messageOf } from '../errors.ts';
import { SettingsError } from '../settings/settings-error.ts';
import { COMMANDS } from './catalogues/commands.ts';
import { ENGLISH } from './english.ts';

type Elements = ReturnType<IntlMessageFormat['getAst']>;

/** The parser's numbers for the kinds of element. The library does not export their names. */
const [LITERAL, DATE, TIME] = [0, 3, 4];
const SYNTAX_FIX = 'Close each {, give each plural an `other` branch, and put the message in quotes.';

const originals = new Map<string, string>(Object.entries(ENGLISH));

const parseMessage = (message: string): Elements =>
  new IntlMessageFormat(message, 'en', undefined, { ignoreTag: true }).getAst();

function listPlaceholders(elements: Elements): { name: string; isDate: boolean }[] {
  return elements.flatMap((element) => {
    if (element.type === LITERAL || !('value' in element)) return [];
    const branches = 'options' in element ? Object.values(element.options).flatMap(({ value }) => value) : [];
    return [{ name: element.value, isDate: [DATE, TIME].includes(element.type) }, ...listPlaceholders(branches)];
  });
}

function findProblem(key: string, message: string): string | undefined {
  const original = originals.get(key);
  if (original === undefined) {
    const similar = [...originals.keys()].find((each) => each.toLowerCase() === key.toLowerCase());
    return `is not a message; ${similar ? `did you mean ${similar}?` : 'see docs/settings.md#your-own-messages for the keys'}`;
  }
  if (!message.trim()) return 'is empty; write a message or remove the key';
  let elements: Elements;
  try {
    elements = parseMessage(message);
  } catch (error) {
    return `is not a valid ICU message (${messageOf(error).toLowerCase().replaceAll('_', ' ')}). ${SYNTAX_FIX}`;
  }
  const known = listPlaceholders(parseMessage(original));
  for (const { name, isDate } of listPlaceholders(elements)) {
    const uses = known.filter((each) => each.name === name);
    const isCommand = Object.hasOwn(COMMANDS, name) && !Object.hasOwn(COMMANDS, key);
    if (uses.length === 0 && !isCommand) {
      const names = [...new Set(known.map((each) => `{${each.name}}`))].join(', ');
      return `has the unknown placeholder {${name}}; ${names ? `it can have ${names}` : 'it has no placeholders'}`;
    }
    if (isDate && !uses.some((each) => each.isDate)) return `cannot format {${name}} as a date; write only {${name}}`;
  }
  return undefined;
}

/** Compares the setting `messages` with the catalogue. Throws a `SettingsError` that names each wrong key. */
export function checkMessages(messages: Record<string, string> = {}): void {
  const problems = Object.entries(messages).flatMap(([key, message]) => {
    const problem = findProblem(key, message);
    return problem ? `messages.${key} ${problem}` : [];
  });
  if (problems.length > 0) throw new SettingsError(problems.join('\n'));
}
