// Stands in for Lambda's runtime, under plain Node: loads the handler once, then runs each event that it is sent.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const { LAMBDA_TASK_ROOT, _HANDLER, AWS_LAMBDA_FUNCTION_NAME, AWS_LAMBDA_FUNCTION_MEMORY_SIZE } = process.env;
const [file, name] = _HANDLER.split('.');
const loading = import(pathToFileURL(join(LAMBDA_TASK_ROOT, `${file}.mjs`)).href);

process.on('message', async ({ event, deadline }) => {
  const context = {
    awsRequestId: randomUUID(),
    functionName: AWS_LAMBDA_FUNCTION_NAME,
    functionVersion: '$LATEST',
    memoryLimitInMB: AWS_LAMBDA_FUNCTION_MEMORY_SIZE,
    getRemainingTimeInMillis: () => deadline - Date.now(),
  };
  // A handler's error ends the process, which is how the test hears of it.
  process.send({ result: await (await loading)[name](event, context) });
});
process.on('disconnect', () => process.exit());
