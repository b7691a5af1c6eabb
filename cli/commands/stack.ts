import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import type { Options } from '../options.ts';

/** The CDK app, so that an installed package can be deployed with no code of the user's. */
export async function stack({ config }: Options): Promise<void> {
  if (!process.env.CDK_OUTDIR || config !== undefined) {
    const usage = 'npx cdk deploy --app "npx ig-bridge stack"';
    throw new SettingsError(`This command is for cdk to run: ${usage}. Name other settings with -c config=FILE.`);
  }
  await import('../../infra/app.ts');
}
