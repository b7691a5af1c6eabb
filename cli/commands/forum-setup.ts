import { isInternalError, messageOf } from '../../lambdas/domain/errors.ts';
import { anyRuleAllowsPrivate } from '../../lambdas/domain/rules/match.ts';
import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { adminKeysPage, type ForumAdmin } from '../../lambdas/features/operate/forum-setup/forum-admin.ts';
import { planForumSetup } from '../../lambdas/features/operate/forum-setup/plan.ts';
import { runSteps, type Step, type StepResult } from '../../lambdas/features/operate/forum-setup/step.ts';
import { createClientDeps } from '../../lambdas/services/client-deps.ts';
import type { ClientDeps } from '../../lambdas/services/deps.ts';
import { type Environment, environmentSecretStore } from '../../server/environment-secret-store.ts';
import { askAdminKey } from '../ask-admin-key.ts';
import { telemetryFor } from '../logs.ts';
import { dataFolder, type Options, readSettingsFile } from '../options.ts';
import { createPrompter, type Prompter } from '../prompts.ts';
import { openSecretStorage, type SecretStorage } from '../secret-storage.ts';
import { print, printJson } from '../terminal.ts';

export interface ForumSetupOptions extends Options {
  yes?: boolean;
}

export interface ForumSetupResult {
  ok: boolean;
  steps: StepResult[];
  /** Null unless this run made a key. */
  key: string | null;
  storedIn: string | null;
}

export interface ForumSetupDeps {
  deps: ClientDeps;
  prompter: Prompter;
  admin: ForumAdmin;
  storage: SecretStorage | undefined;
  environment: Environment;
}

const LABELS = {
  present: 'No change',
  planned: 'To do',
  manual: 'By hand',
  done: 'Done',
  skipped: 'Later, once the user exists',
};

const describePlan = (steps: Step[]) =>
  ['The plan for the forum:', ...steps.map(({ kind, text }) => `  ${LABELS[kind]}: ${text}`)].join('\n');

/** Shows the plan, asks, and carries it out. Returns undefined if the plan was not accepted. */
export async function prepareForum(
  { deps, prompter, admin, storage, environment }: ForumSetupDeps,
  { yes, json }: ForumSetupOptions,
): Promise<ForumSetupResult | undefined> {
  const { ask, tell, warn, progress } = prompter;
  const outcome: ForumSetupResult = { ok: true, steps: [], key: null, storedIn: null };
  const stored = await storage?.read('DISCOURSE_API_KEY');
  const inEnvironment = environment.DISCOURSE_API_KEY?.trim() || undefined;

  async function handOver(key: string): Promise<void> {
    outcome.key = key;
    try {
      await storage?.write('DISCOURSE_API_KEY', key);
      outcome.storedIn = storage?.place ?? null;
    } catch (error) {
      warn(`The key could not be stored: ${deps.telemetry.redactor.clean(messageOf(error))}`);
    }
  }

  const confirm = async (question: string) => (await ask?.confirm(question)) ?? false;
  const setup = { deps, admin, confirm, handOver, presentKey: stored ?? inEnvironment, canStoreKey: Boolean(storage) };
  const steps = await progress('Comparing the forum with the settings', () => planForumSetup(setup));
  const hasWork = steps.some(({ kind }) => kind === 'planned');
  if (hasWork) tell(describePlan(steps));
  const revoke = `Revoke the admin’s key at ${adminKeysPage(admin.forum.url)}`;
  if (hasWork && !yes && !(await ask?.confirm('Make these changes?', true))) {
    const next = ask ? `${revoke} unless you will run forum-setup again.` : 'Add --yes to make these changes.';
    warn(`Nothing was changed on the forum. ${next}`);
    return undefined;
  }

  try {
    await progress('Preparing the forum', async () => {
      for await (const step of runSteps(steps)) outcome.steps.push(step);
    });
  } catch (error) {
    if (isInternalError(error)) throw error;
    const next = `Run forum-setup again: it makes only what is missing. ${revoke} afterwards.`;
    throw new Error(`${messageOf(error)} ${next}`, { cause: error });
  } finally {
    const shown = outcome.steps.filter(({ result }) => !hasWork || result !== 'present');
    if (shown.length > 0)
      tell(['The result:', ...shown.map(({ result, text }) => `  ${LABELS[result]}: ${text}`)].join('\n'));
  }
  outcome.ok = outcome.steps.every(({ result }) => result === 'done' || result === 'present');

  const { key, storedIn } = outcome;
  if (storedIn) tell(`The bridge’s key is stored in ${storedIn}.`);
  else if (key && !json) print(`This key is shown only once. Set it as a secret:\n\nDISCOURSE_API_KEY=${key}\n`);
  if (storedIn && inEnvironment && inEnvironment !== stored)
    warn('DISCOURSE_API_KEY in your environment is still the old key. Unset it.');
  if (key && anyRuleAllowsPrivate(deps.settings.accounts))
    warn('A rule has allowPrivate. Add the bridge’s user to a group that can read those categories.');
  warn(`${revoke}${outcome.ok ? '' : ' once forum-setup has nothing left to do'}\nThe bridge does not need that key.`);
  return outcome;
}

export async function forumSetup(options: ForumSetupOptions): Promise<void> {
  const chosen = readSettingsFile(options);
  const environment = process.env;
  const prompter = createPrompter(options);
  const deps = createClientDeps(chosen.settings, environmentSecretStore({}), telemetryFor(options));
  const admin = await askAdminKey(prompter, deps, environment);
  if (!admin) {
    if (prompter.ask) throw new SettingsError('Nothing was changed, because forum-setup needs an admin’s key.');
    const page = adminKeysPage(chosen.settings.forum.url);
    throw new SettingsError(`Set DISCOURSE_ADMIN_KEY to a global key of an admin. Make one at ${page}.`);
  }
  const storage = await openSecretStorage(options, chosen, prompter);
  const outcome = await prepareForum({ deps, prompter, admin, storage, environment }, options);
  if (outcome?.storedIn) {
    const isLocal = dataFolder(options, chosen) !== undefined;
    prompter.tell(
      isLocal ? 'If the bridge is running, restart it.' : 'A deployed bridge picks the key up within 15 minutes.',
    );
  }
  if (outcome && options.json) printJson(outcome);
  if (!outcome?.ok) process.exitCode = 1;
}
