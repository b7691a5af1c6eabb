import { SSMClient } from '@aws-sdk/client-ssm';
import { createSharpRenderer } from '../../lambdas/domain/compose/sharp-renderer.ts';
import { loadSettings } from '../../lambdas/domain/settings/load.ts';
import { runTrial } from '../../lambdas/features/conversations/trial/trial.ts';
import { checkDeployedContainer } from '../../lambdas/features/operate/doctor/container.ts';
import { type Installation, type NotInstalled, runChecks } from '../../lambdas/features/operate/doctor/doctor.ts';
import type { Finding, Result } from '../../lambdas/features/operate/doctor/finding.ts';
import { ssmSecretStore } from '../../lambdas/services/aws/ssm.ts';
import { createClientDeps } from '../../lambdas/services/client-deps.ts';
import type { ClientDeps } from '../../lambdas/services/deps.ts';
import type { SecretStore } from '../../lambdas/services/secrets.ts';
import { environmentSecretStore } from '../../server/environment-secret-store.ts';
import { listEmailSubscriptions } from '../alarm-subscriptions.ts';
import { commandClientOptions } from '../aws-options.ts';
import { AwsUnreachableError, NotDeployedError } from '../deployed-session.ts';
import { localInstallation } from '../local-installation.ts';
import { telemetryFor } from '../logs.ts';
import { DEFAULT_FILE, type Options } from '../options.ts';
import { type Session, withSession } from '../session.ts';
import { print, printJson, printStderr } from '../terminal.ts';

type DoctorOptions = Options & { trial?: boolean };

const HOW_TO_REPORT =
  'If you cannot fix a failed trial line, paste those lines into a bug report, with `ig-bridge --version` and the version of Discourse. They hold no secret.';

const LABELS: Record<Result, string> = { ok: 'ok', warning: 'WARNING', failed: 'FAILED', unchecked: 'not checked' };

function summary(checks: Finding[]): string {
  const count = (result: Result) => checks.filter((each) => each.result === result).length;
  const rest = `${count('ok')} passed, ${count('warning')} with a warning, ${count('unchecked')} not checked.`;
  return `${count('failed') || 'None'} failed, ${rest}`;
}

/** `folder` is that of the settings. */
async function report(
  deps: ClientDeps,
  folder: string,
  installed: Installation | NotInstalled,
  { json, trial }: DoctorOptions,
): Promise<void> {
  const checks: Finding[] = [];
  async function show(findings: AsyncIterable<Finding>): Promise<void> {
    for await (const finding of findings) {
      checks.push(finding);
      const { result, check, subject, message } = finding;
      if (!json) print(`${LABELS[result].padEnd(13)}${check}${subject ? ` (${subject})` : ''}: ${message}`);
    }
  }
  await show(runChecks(deps, installed));
  if (trial) {
    const renderer = createSharpRenderer({ ...deps.settings, folder });
    await show(
      runTrial({ ...deps, renderer }, { earlier: checks, announce: process.stdin.isTTY ? printStderr : undefined }),
    );
  }
  const ok = checks.every(({ result }) => result !== 'failed');
  if (json) printJson({ ok, checks });
  else print(`\n${summary(checks)}`);
  if (!json && checks.some(({ check, result }) => check === 'trial' && result === 'failed')) print(HOW_TO_REPORT);
  if (!ok) process.exitCode = 1;
}

function installationOf(session: Session): Installation {
  const { deps, data, deployment } = session;
  if (data) return localInstallation(session, data);
  const alarmTopic = { arn: deployment?.alarmTopic, listSubscriptions: listEmailSubscriptions };
  return { deps, isRunning: true, alarmTopic, checkContainer: (account) => checkDeployedContainer(deps, account) };
}

/** Before the first deployment, a secret may already be in SSM, or only in the environment. */
function secretStoreBeforeDeploy(bridgeName: string, hasAws: boolean): SecretStore {
  const environment = environmentSecretStore(process.env);
  if (!hasAws) return environment;
  const ssm = ssmSecretStore(new SSMClient(commandClientOptions()), bridgeName);
  return {
    ...ssm,
    async read(name) {
      const [stored, fromEnvironment] = [await ssm.read(name), await environment.read(name)];
      if (fromEnvironment && !stored)
        printStderr(`${name} is only in the environment. Store it with: ig-bridge secret set ${name}`);
      return stored ?? fromEnvironment;
    },
  };
}

export async function doctor(options: DoctorOptions): Promise<void> {
  try {
    await withSession({ ...options, worksOffline: true }, (session) =>
      report(session.deps, session.folder, installationOf(session), options),
    );
  } catch (error) {
    if (!(error instanceof NotDeployedError || error instanceof AwsUnreachableError)) throw error;
    const hasAws = error instanceof NotDeployedError;
    printStderr(hasAws ? error.message : `${error.message} Secrets are read from the environment instead.`);
    const { settings, folder } = loadSettings(options.config ?? DEFAULT_FILE);
    const deps = createClientDeps(settings, secretStoreBeforeDeploy(settings.name, hasAws), telemetryFor(options));
    const reason = hasAws ? 'The bridge is not deployed yet.' : 'AWS could not be reached.';
    await report(deps, folder, { reason }, options);
  }
}
