// Stands in for Lambda's runtime, under plain Node: loads the handler once, then runs each event that it is sent.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const { LAMBDA_TASK_ROOT, _HANDLER, AWS_LAMBDA_FUNCTION_NAME, AWS_LAMBDA_FUNCTION_MEMORY_SIZE } = process.env;
const [file, name] = _HANDLER.split('.');
const loading = import(pathToFileURL(join(LAMBDA_TASK_ROOT, `${file}.mjs`)).href);

const [realNow, realMonotonic] = [Date.now, performance.now.bind(performance)];

process.on('message', async ({ event, timeout, skew }) => {
  // The skew stands for time that has passed, so monotonic time moves too.
  Date.now = () => realNow() + skew;
  performance.now = () => realMonotonic() + skew;
  const deadline = Date.now() + timeout;
  const context = {
    awsRequestId: randomUUID(),
    functionName: AWS_LAMBDA_FUNCTION_NAME,
    functionVersion: '$LATEST',
    memoryLimitInMB: AWS_LAMBDA_FUNCTION_MEMORY_SIZE,
    getRemainingTimeInMillis: () => deadline - Date.now(),
  };
  const handler = (await loading)[name];
  const [started, cpuBefore] = [performance.now(), process.cpuUsage()];
  // A handler's error ends the process, which is how the test detects it.
  const result = await handler(event, context);
  const { user, system } = process.cpuUsage(cpuBefore);
  // maxRSS would count the parent's memory too.
  const peakMb = Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]) / 1024;
  process.send({ result, report: { ms: performance.now() - started, cpuMs: (user + system) / 1000, peakMb } });
});
process.on('disconnect', () => process.exit());
