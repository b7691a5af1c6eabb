import { deployedBasics, deployedQueue, deployedSettings } from './bridge/function.ts';
import { functionUrl } from './inbound/function-url.ts';
import { webhooks } from './inbound/webhooks.ts';

const settings = deployedSettings();
const basics = deployedBasics(settings.name);

export const handler = functionUrl(
  webhooks({ ...basics, settings, queue: deployedQueue(basics.telemetry) }, settings.webhooks),
);
