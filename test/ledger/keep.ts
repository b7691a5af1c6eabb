import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jobSchema, STATES } from '../../lambdas/domain/job/job.ts';
import { messageSchema } from '../../lambdas/services/queue.ts';
import manifest from '../../package.json' with { type: 'json' };
import { openTable } from '../../server/data-folder.ts';
import { environmentSecretStore } from '../../server/environment-secret-store.ts';
import { stateFiles } from '../../server/state-files.ts';
import type { TestHarness } from '../harness.ts';
import { buildCommunityLedger } from './community-history.ts';
import {
  COMMUNITY_FILE,
  type Fixture,
  fixtureSchema,
  KEPT_URLS,
  LEDGERS,
  MARKETPLACE_FILE,
  openAll,
  readItems,
  replaceEach,
} from './fixture.ts';
import { buildSampleLedger } from './history.ts';
import { buildMarketplaceLedger } from './marketplace-history.ts';

/** `npm run keep-ledger`: writes this version's fixture, and leaves those of earlier releases alone. */

async function expectEverything(harnesses: TestHarness[], messages: { kind: string }[]): Promise<void> {
  const fix = 'Add a step to one of the histories that leaves one';
  const opened: Record<string, unknown[]> = {};
  for (const { deps } of harnesses) {
    for (const [kind, items] of Object.entries(await openAll(deps.ledger)))
      opened[kind] = [...(opened[kind] ?? []), ...items];
  }
  expect(
    Object.keys(opened).filter((kind) => opened[kind]?.length === 0),
    fix,
  ).toEqual([]);
  const states = opened.jobs?.map((job) => jobSchema.parse(job).status.state) ?? [];
  expect(
    STATES.filter((state) => !states.includes(state)),
    fix,
  ).toEqual([]);
  const kinds = messageSchema.options.flatMap(({ shape: { kind } }) =>
    'options' in kind ? kind.options : [kind.value],
  );
  expect(
    kinds.filter((kind) => !messages.some((message) => message.kind === kind)),
    fix,
  ).toEqual([]);
}

async function keepDataFolder(folder: string, { items, settings }: Fixture, harness: TestHarness): Promise<void> {
  const table = await openTable(folder, () => {});
  table.importItems(items);
  table.close();
  for (const name of ['locks', 'ledger.sqlite-wal', 'ledger.sqlite-shm'])
    rmSync(join(folder, name), { recursive: true, force: true });

  const accounts = harness.deps.settings.accounts.map(({ name, id }) => [name, { id, graphUrl: KEPT_URLS.instagram }]);
  const notes = stateFiles(folder);
  notes.settings.write({ ...settings, forum: { url: KEPT_URLS.forum }, accounts: Object.fromEntries(accounts) });
  notes.bus.write({ position: 7 });
  await environmentSecretStore({ INSTAGRAM_TOKEN_MAIN: 'first' }, folder).write('INSTAGRAM_TOKEN_MAIN', 'refreshed');
}

const serialize = async ({ clock, table, forum, instagram }: TestHarness, facts: object): Promise<string> =>
  replaceEach(JSON.stringify({ at: clock.now(), ...facts, items: await readItems(table) }, null, 2), [
    [forum.baseUrl, KEPT_URLS.forum],
    [instagram.baseUrl, KEPT_URLS.instagram],
  ]);

test(`keeps the ledger of ${manifest.version}`, async () => {
  const { harness, ...history } = await buildSampleLedger();
  const { harness: second, ...community } = await buildCommunityLedger();
  const { harness: third, ...marketplace } = await buildMarketplaceLedger();
  const messages = [history, community, marketplace].flatMap((each) => each.messages);
  await expectEverything([harness, second, third], messages);

  const feed = harness.deps.settings.accounts.flatMap(({ name: account }) =>
    harness
      .feed(account)
      .flatMap(({ id, caption, timestamp, deleted }) => (deleted ? [] : { account, id, caption, timestamp })),
  );
  const text = await serialize(harness, { ...history, feed });

  const folder = join(LEDGERS, manifest.version);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'ledger.json'), `${text}\n`);
  writeFileSync(join(folder, COMMUNITY_FILE), `${await serialize(second, community)}\n`);
  writeFileSync(join(folder, MARKETPLACE_FILE), `${await serialize(third, marketplace)}\n`);
  await keepDataFolder(join(folder, 'data'), fixtureSchema.parse(JSON.parse(text)), harness);
});
