import * as clack from '@clack/prompts';
import { stripControlCharacters as clean, printStderr } from './terminal.ts';

export interface Choice {
  value: string;
  label: string;
  hint?: string;
}

/** Questions go to standard error, so that standard output stays a command's result. */
const output = process.stderr;
const CANCELLED = 130;
const STOPPED = 'Stopped. You can run the command again.';
const LIST_HEIGHT = 10;

/** Ctrl-C and Escape end the command. */
async function answerOf<T>(prompt: Promise<T | typeof clack.CANCEL_SYMBOL>): Promise<T> {
  const answer = await prompt;
  if (!clack.isCancel(answer)) return answer;
  clack.cancel(STOPPED, { output });
  process.exit(CANCELLED);
}

const toOptions = (choices: Choice[]) => choices.map((choice) => ({ ...choice, label: clean(choice.label) }));

/** Removes the spaces and quotation marks that were copied with a value. */
export const trimPasted = (text: string): string => text.trim().replace(/^["'`‘“]\s*([^"'`’”]*?)\s*["'`’”]$/, '$1');

/** The answer ends with Enter. The library's own question ends at y or n, and gives the other keys to the next one. */
async function confirm(question: string, isYesByDefault = false): Promise<boolean> {
  const answer = await answerOf(
    clack.text({
      message: `${clean(question)} ${isYesByDefault ? '(Y/n)' : '(y/N)'}`,
      defaultValue: isYesByDefault ? 'yes' : 'no',
      validate: (typed = '') => (/^(?:y|yes|n|no|)$/i.test(typed.trim()) ? undefined : 'Type y or n.'),
      output,
    }),
  );
  return answer.trim() ? /y/i.test(answer) : isYesByDefault;
}

export const questions = {
  /** An empty answer gives `suggestion`. */
  text: (message: string, suggestion = ''): Promise<string> =>
    answerOf(clack.text({ message: clean(message), placeholder: suggestion, defaultValue: suggestion, output })),
  secret: async (message: string): Promise<string> =>
    trimPasted((await answerOf(clack.password({ message: clean(message), output }))) ?? ''),
  confirm,
  choose: (message: string, choices: Choice[]): Promise<string> =>
    answerOf(clack.select({ message: clean(message), options: toOptions(choices), maxItems: LIST_HEIGHT, output })),
  /** A list that can be searched. At least one choice must be made. */
  chooseSeveral: (message: string, choices: Choice[]): Promise<string[]> =>
    answerOf(
      clack.autocompleteMultiselect({
        message: clean(message),
        options: toOptions(choices),
        maxItems: LIST_HEIGHT,
        required: true,
        output,
      }),
    ),
};

/** Talks to the person who runs a command. Without `ask`, flags must give every value. */
export interface Prompter {
  ask?: typeof questions | undefined;
  tell(text: string): void;
  warn(text: string): void;
  /** Shows `label` while the work lasts. The work may ask and tell. */
  progress<T>(label: string, work: () => Promise<T>): Promise<T>;
}

/** Breaks long lines at spaces only, so that an address can still be copied. */
function wrap(text: string): string {
  const width = Math.max(40, (output.columns || 80) - 8);
  return text.replace(/^( *)(.+)$/gm, (_, indent: string, line: string) => {
    const parts = line.match(new RegExp(`\\S.{0,${width}}(?= |$)|\\S+`, 'g')) ?? [];
    return indent + parts.join(`\n${indent && `${indent}  `}`);
  });
}

function createTerminalPrompter(): Prompter {
  let running: { label: string; spinner: clack.SpinnerResult } | undefined;
  // The spinner reads Ctrl-C itself, and would exit with the code for success.
  const markCancelled = () => {
    clack.cancel(STOPPED, { output });
    process.exitCode = CANCELLED;
  };
  const show = (label: string | undefined) => {
    running?.spinner.clear();
    process.off('exit', markCancelled);
    running = undefined;
    if (label === undefined) return;
    running = { label, spinner: clack.spinner({ output, withGuide: false, onCancel: () => process.exit(CANCELLED) }) };
    running.spinner.start(label);
    process.on('exit', markCancelled);
  };
  async function whileShowing<T>(label: string | undefined, work: () => Promise<T>): Promise<T> {
    const before = running?.label;
    show(label);
    return work().finally(() => show(before));
  }
  const write = (log: typeof clack.log.info) => (text: string) => {
    const before = running?.label;
    show(undefined);
    log(wrap(clean(text)), { output });
    show(before);
  };
  return {
    ask: { ...questions, confirm: (...question) => whileShowing(undefined, () => confirm(...question)) },
    tell: write(clack.log.message),
    warn: write(clack.log.warn),
    progress: whileShowing,
  };
}

export const createPrompter = ({ yes }: { yes?: boolean }): Prompter =>
  process.stdin.isTTY && !yes
    ? createTerminalPrompter()
    : { tell: printStderr, warn: printStderr, progress: (_label, work) => work() };
