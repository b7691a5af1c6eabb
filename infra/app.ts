import { App, Stack } from 'aws-cdk-lib';
import recommendedFlags from 'aws-cdk-lib/recommended-feature-flags.json' with { type: 'json' };
import { loadSettings, SettingsError } from '../lambdas/domain/settings/load.ts';
import { DiscourseInstagramBridge } from './bridge.ts';
import { InstagramRelay } from './relay.ts';

// The flags that `cdk init` would list in cdk.json. Without them every cdk command prints a warning.
const app = new App({ context: recommendedFlags });

try {
  const { input, settings, folder } = loadSettings(app.node.tryGetContext('config') ?? 'bridge.yaml');
  if (String(app.node.tryGetContext('relay')) === 'true') {
    const stack = new Stack(app, `${settings.name}-relay`, {
      description: `The relay of ${settings.name} to Instagram`,
    });
    new InstagramRelay(stack, 'Relay', input);
  } else {
    const stack = new Stack(app, settings.name, {
      description: `Publishes posts of ${settings.forum.url} to Instagram`,
    });
    new DiscourseInstagramBridge(stack, 'Bridge', { ...input, folder });
  }
} catch (error) {
  if (!(error instanceof SettingsError)) throw error;
  console.error(error.message);
  process.exit(2);
}
