import { InvalidStateError } from './invalid-state-error.ts';

/** The job is not as the person saw it. The job has been brought up to date, so reading it again gives the new version. */
export class PostChangedError extends InvalidStateError {
  override name = 'PostChangedError';

  constructor(
    detail = 'Look at it again.',
    readonly summary = 'The post has changed since it was shown.',
  ) {
    super(`${summary} ${detail}`);
  }
}
