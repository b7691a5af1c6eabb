import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { SlowFilesFirst } from './test/slow-files-first.ts';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/cli/bundle-command.ts',
    // A test keeps its state in a harness or a process of its own. So files share workers, which load the code once.
    isolate: false,
    // Tests of the browser and the command often wait, so there is one worker more than there are cores.
    maxWorkers: availableParallelism() + 1,
    // The tests make many short-lived objects, and Node's default size for them causes frequent collections.
    execArgv: ['--max-semi-space-size=64'],
    sequence: { sequencer: SlowFilesFirst },
    testTimeout: 90_000,
    hookTimeout: 120_000,
    // Whatever a test forgets to configure, no client can leave this machine.
    env: {
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_ACCESS_KEY_ID: 'test',
      AWS_SECRET_ACCESS_KEY: 'test',
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
      AWS_REGION: 'us-east-1',
      AWS_DEFAULT_REGION: 'us-east-1',
      AWS_ENDPOINT_URL: 'http://127.0.0.1:5555',
      CDK_DISABLE_CLI_TELEMETRY: 'true',
      CDK_DISABLE_VERSION_CHECK: '1',
    },
  },
});
