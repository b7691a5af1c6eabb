import { resolve } from 'node:path';
import { PACKAGE_ROOT } from '../../infra/dist.ts';
import type { Options } from '../options.ts';

export interface Remaining {
  isLocal: boolean;
  needsForumSetup: boolean;
  /** The names of the secrets that the installation lacks. */
  secrets: string[];
  /** Whether `init` only wrote the settings. */
  hasOnlySettings: boolean;
}

/** The commands that remain after `init`, in order. */
export function nextSteps(
  { config }: Options,
  { isLocal, needsForumSetup, secrets, hasOnlySettings }: Remaining,
): string[] {
  const program = resolve() === PACKAGE_ROOT ? 'npm run --silent cli --' : 'npx ig-bridge';
  const file = config && /[^\w./-]/.test(config) ? JSON.stringify(config) : config;
  const command = (words: string) => `${program} ${words}${file ? ` --config ${file}` : ''}`;
  const cdk = (word: string) => `npx cdk ${word}${file ? ` -c config=${file}` : ''}`;
  const prepare = [
    ...(needsForumSetup ? [command('forum-setup')] : []),
    ...secrets.map((name) => (isLocal ? `export ${name}=...` : command(`secret set ${name}`))),
  ];
  if (!hasOnlySettings) return [...prepare, isLocal ? command('run') : `${cdk('bootstrap')} && ${cdk('deploy')}`];
  const start = isLocal ? [command('doctor'), command('run')] : [cdk('bootstrap'), cdk('deploy'), command('doctor')];
  return [command('preview POST_URL'), ...prepare, ...start];
}
