import { handle } from 'hono/aws-lambda';
import { createWebhookApp } from './features/inbound/webhooks.ts';
import { functionClientOptions } from './services/aws/clients.ts';
import { createBaseDeps, createDeployedQueue, readDeployedSettings } from './services/aws/lambda-env.ts';

const aws = functionClientOptions('webhook');
const settings = readDeployedSettings();
const baseDeps = createBaseDeps(settings.name, aws);
const queue = createDeployedQueue(baseDeps.telemetry, aws);

export const handler = handle(createWebhookApp({ ...baseDeps, settings, queue }, settings.webhooks));
