import type { Renderer } from '../lambdas/compose/renderer.ts';
import type { Deps } from '../lambdas/runtime/deps.ts';

/** The console draws slides with the code that publishes, so no picture has to be stored. */
export type ConsoleDeps = Deps & { renderer: Renderer; isRunning?(): boolean };
