import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createSharpRenderer } from '../lambdas/domain/compose/sharp-renderer.ts';
import { checkContainerHere } from '../lambdas/features/operate/doctor/container.ts';
import type { Installation } from '../lambdas/features/operate/doctor/doctor.ts';
import type { CheckResult } from '../lambdas/features/operate/doctor/finding.ts';
import { checkPublicAddress } from '../lambdas/features/operate/doctor/public-address.ts';
import type { PublisherDeps } from '../lambdas/services/deps.ts';
import { MediaFolder } from '../server/media-folder.ts';
import { servePublicRoutes } from '../server/public-server.ts';
import { refuseUnreachable } from './run-modes.ts';
import type { Session } from './session.ts';

/** The checks of `doctor` that need a local bridge to host a file. */
export function localInstallation({ deps, settings, folder, isRunning }: Session, data: string): Installation {
  const renderer = createSharpRenderer({ ...settings, folder });

  /** A running bridge serves the file itself. Otherwise this process listens in its place, for one check. */
  async function withMediaHost(check: (deps: PublisherDeps) => Promise<CheckResult>): Promise<CheckResult> {
    if (settings.selfHost && isRunning())
      return check({ ...deps, renderer, bucket: new MediaFolder(data).hostedAt(settings.selfHost.url) });
    const scratch = mkdtempSync(join(tmpdir(), 'ig-bridge-doctor-'));
    try {
      const media = new MediaFolder(scratch);
      const { url, close } = await servePublicRoutes(deps, media);
      return await check({ ...deps, renderer, bucket: media.hostedAt(url) }).finally(close);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }

  return {
    deps,
    isRunning: isRunning(),
    checkPublicAddress: () => withMediaHost(checkPublicAddress),
    checkContainer(account) {
      refuseUnreachable({ ...settings, accounts: [account] });
      return withMediaHost((publisherDeps) => checkContainerHere(publisherDeps, account));
    },
  };
}
