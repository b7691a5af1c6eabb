import type { Renderer } from '../lambdas/domain/compose/renderer.ts';
import type { Deps } from '../lambdas/services/deps.ts';

/** The console draws slides with the code that publishes, so no picture has to be stored. */
export type ConsoleDeps = Deps & { renderer: Renderer; isRunning?(): boolean };
