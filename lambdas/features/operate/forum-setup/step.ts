/** One thing that the bridge needs on the forum. */
export type Step = { subject: 'user' | 'role' | 'group' | 'tag' | 'key'; text: string } & (
  | { kind: 'present' | 'manual' | 'skipped' }
  | {
      kind: 'planned';
      /** What the admin must do if the forum refuses. */
      byHand: string;
      /** Makes the change and reads it back. Throws a `StepRefusedError` unless the forum shows the change. */
      run(): Promise<void>;
    }
);

/** Asks whether something that the forum already has may be changed. It is false when nobody can be asked. */
export type Confirm = (question: string) => Promise<boolean>;

export class StepRefusedError extends Error {
  override name = 'StepRefusedError';
}

export interface StepResult extends Pick<Step, 'subject' | 'text'> {
  result: 'present' | 'done' | 'manual' | 'skipped';
}

export const needsUser = ({ subject }: Step): boolean => subject === 'role' || subject === 'key';

async function runStep(step: Step): Promise<StepResult> {
  const { subject, text } = step;
  if (step.kind !== 'planned') return { subject, result: step.kind, text };
  try {
    await step.run();
    return { subject, result: 'done', text };
  } catch (error) {
    if (!(error instanceof StepRefusedError)) throw error;
    return { subject, result: 'manual', text: `${error.message} ${step.byHand}` };
  }
}

/** Runs each step. A refused step stops only the steps that need it. */
export async function* runSteps(steps: Step[]): AsyncGenerator<StepResult> {
  let hasUser = true;
  for (const step of steps) {
    const { subject, text } = step;
    const isBlocked: boolean = !hasUser && needsUser(step);
    const outcome: StepResult = isBlocked ? { subject, result: 'skipped', text } : await runStep(step);
    if (subject === 'user') hasUser = outcome.result !== 'manual';
    yield outcome;
  }
}
