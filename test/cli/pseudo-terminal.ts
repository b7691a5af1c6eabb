import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { canRun, until } from './cli-harness.ts';

/** The pseudo-terminal comes from util-linux. */
export const hasPseudoTerminal = process.platform === 'linux' && canRun('script', '-qec', 'true', '/dev/null');

export function runInTerminal(commands: string, cwd: string, environment: object) {
  const env = { ...process.env, ...environment, SHELL: '/bin/sh', TERM: 'xterm' };
  const child = spawn('script', ['-qec', `set -e; stty cols 200 rows 50\n${commands}`, '/dev/null'], {
    cwd,
    env,
  });
  let [output, read] = ['', 0];
  child.stdout.setEncoding('utf8').on('data', (text) => {
    output += text;
  });
  const screen = () => stripVTControlCharacters(output);
  const closed = once(child, 'close');
  onTestFinished(() => child.kill() && closed);
  return {
    /** Waits for the words, and then types. */
    async answer(words: string, keys: string) {
      await until(() => screen().includes(words, read) || child.exitCode !== null).catch(() => {});
      expect(screen().slice(read)).toContain(words);
      read = screen().length;
      child.stdin.write(keys);
    },
    closed,
    async finish(code = 0) {
      expect((await closed)[0], screen()).toBe(code);
      return screen();
    },
  };
}
