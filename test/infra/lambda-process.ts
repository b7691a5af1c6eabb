import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import * as z from 'zod';
import type { SynthesisedFunction } from './assembly.ts';

const answer = z.object({ result: z.unknown().optional() });

/** One warm instance of a synthesised function. It inherits nothing from the test's own process. */
export class LambdaProcess {
  /** All that would have gone to its log group. */
  output = '';
  readonly #child: ChildProcess;
  readonly #closed: Promise<unknown>;

  constructor(
    private readonly spec: SynthesisedFunction,
    awsEnvironment: Record<string, string>,
  ) {
    this.#child = fork(new URL('lambda-runtime.mjs', import.meta.url), {
      cwd: spec.asset,
      execArgv: [],
      silent: true,
      env: {
        ...spec.Environment.Variables,
        ...awsEnvironment,
        TZ: ':UTC',
        _HANDLER: spec.Handler,
        LAMBDA_TASK_ROOT: spec.asset,
        AWS_LAMBDA_FUNCTION_NAME: spec.id,
        AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(spec.MemorySize),
      },
    });
    this.#closed = once(this.#child, 'close');
    for (const stream of [this.#child.stdout, this.#child.stderr]) {
      stream?.setEncoding('utf8').on('data', (text) => {
        this.output += text;
      });
    }
  }

  async invoke(event: unknown): Promise<unknown> {
    this.#child.send({ event, deadline: Date.now() + this.spec.Timeout * 1000 });
    const message = await Promise.race([once(this.#child, 'message'), this.#closed.then(() => undefined)]);
    if (!message) throw new Error(`${this.spec.id} crashed:\n${this.output.slice(-4000)}`);
    return answer.parse(message[0]).result;
  }

  async stop(): Promise<void> {
    this.#child.kill();
    await this.#closed;
  }
}
