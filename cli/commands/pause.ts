import { accountsNamed } from '../../lambdas/features/operate/find-accounts.ts';
import { pause, resume } from '../../lambdas/features/operate/pause.ts';
import type { Options } from '../options.ts';
import { withSession } from '../session.ts';
import { print, printJson } from '../terminal.ts';

export function setPaused(paused: boolean, name: string | undefined, options: Options): Promise<void> {
  return withSession({ ...options, creates: true, worksOffline: true }, async ({ deps }) => {
    const accounts = accountsNamed(deps.settings, name);
    for (const account of accounts) await (paused ? pause : resume)(deps, account);
    if (options.json) return printJson(accounts.map((account) => ({ account: account.name, paused })));
    const state = paused ? 'paused. New posts are still found, and wait' : 'resumed';
    for (const account of accounts) print(`${account.name} is ${state}.`);
  });
}
