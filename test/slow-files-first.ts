import { BaseSequencer, type TestSpecification } from 'vitest/node';

const SLOW_FILE = /test\/(simulation|console|cli)\/|test\/infra\/deployed|test\/ledger\/migration/;

/** In a fresh clone Vitest knows no durations. A slow file that started last would then keep the other workers idle. */
export class SlowFilesFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification) =>
      Number(SLOW_FILE.test(moduleId)) + Number(moduleId.endsWith('simulation.test.ts'));
    return (await super.sort(files)).toSorted((first, second) => rank(second) - rank(first));
  }
}
