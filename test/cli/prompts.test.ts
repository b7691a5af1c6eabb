import { describe, expect, test } from 'vitest';
import { COMMAND, createCliHarness, until } from './cli-harness.ts';
import { hasPseudoTerminal, runInTerminal } from './pseudo-terminal.ts';

async function createAdmin() {
  const harness = await createCliHarness({ moderators: 'team', rule: { approval: true }, data: 'ledger' });
  const { forum, folder, env } = harness;
  forum.addUser({ username: 'owner', admin: true });
  return {
    ...harness,
    adminKey: forum.addKey({ username: 'owner', access: 'write' }).key,
    open: (args: string) => runInTerminal(`exec node '${COMMAND}' ${args}`, folder, env),
    writes: () => forum.requests.filter(({ method }) => method !== 'GET'),
  };
}

describe.runIf(hasPseudoTerminal)('in a terminal', () => {
  test('forum-setup takes a key in quotes, and after a no says that the key should be revoked', async () => {
    const { open, adminKey, writes } = await createAdmin();
    const terminal = open('forum-setup');
    await terminal.answer('not stored', ` "${adminKey}" \r`);
    await terminal.answer('Make these changes?', 'no\r');
    const screen = await terminal.finish(1);
    expect(screen).toMatch(/Nothing was changed on the forum\. Revoke the admin’s key/);
    expect(screen).not.toContain(adminKey);
    expect(writes()).toEqual([]);
  });

  test('a y does not end a question, so the Enter after it cannot accept the plan', async () => {
    const { forum, open, adminKey, writes } = await createAdmin();
    forum.addGroup({ name: 'team', members: ['alice'] });
    const terminal = open('forum-setup');
    await terminal.answer('not stored', `${adminKey}\r`);
    await terminal.answer('to the existing group', 'y');
    await terminal.answer('y', 'ep\r');
    await terminal.answer('Type y or n.', '\x7f\x7f\r');
    await terminal.answer('Make these changes?', '\x03');
    expect(await terminal.finish(130)).toContain('To do: Add owner to "team"');
    expect(writes()).toEqual([]);
  });

  test('init says what is wrong with an address, and takes no key as a tag', async () => {
    const { forum, open, adminKey } = await createAdmin();
    const terminal = open('init --config new.yaml');
    await terminal.answer('forum’s address', '\r');
    await terminal.answer('Give the forum’s address', `${new URL(forum.baseUrl).host}\r`);
    await terminal.answer('start its address with http://', `"${forum.baseUrl}/t/a-bowl/1"\r`);
    await terminal.answer('Showcase', 'show\t\r');
    await terminal.answer('Which topics', '\r');
    await terminal.answer('The tag', `${adminKey}\r`);
    await terminal.answer('too long for a tag', '\x03');
    await terminal.finish(130);
  });

  test('init says that a forum which requires login needs the key', async () => {
    const { forum, open } = await createAdmin();
    forum.loginRequired = true;
    const terminal = open(`init --config new.yaml --forum ${forum.baseUrl}`);
    await terminal.answer('not stored', '\r');
    expect(await terminal.finish(2)).toContain('Without a key');
  });

  test('Ctrl-C while forum-setup waits for the forum says that it can be run again', async () => {
    const { forum, open, adminKey, writes } = await createAdmin();
    forum.inject('controller-429', { path: '/admin/groups', method: 'POST' });
    const terminal = open('forum-setup');
    await terminal.answer('not stored', `${adminKey}\r`);
    await terminal.answer('Make these changes?', '\r');
    await until(() => writes().some(({ path }) => path.includes('/admin/groups')));
    await terminal.answer('', '\x03');
    expect(await terminal.finish(130)).toContain('You can run the command again');
  });

  test('backfill and approve act only after a yes', async () => {
    const { open, post, cli, json } = await createAdmin();
    const { id } = await post('A walnut bowl');
    async function answer(args: string, question: string, keys: string, code: number) {
      const terminal = open(args);
      await terminal.answer(question, keys);
      return terminal.finish(code);
    }
    expect(await open('backfill --since 2100-01-01').finish()).not.toContain('Queue them?');
    expect(await answer('backfill --from-id 1', 'Queue them?', '\r', 0)).not.toContain('--yes');
    expect(await json('jobs')).toEqual([]);
    await answer('backfill --from-id 1', 'Queue them?', 'Yes\r', 0);
    await cli('run', '--once');

    await answer(`approve P${id}`, 'exactly this?', '\r', 1);
    await answer(`approve P${id}`, 'exactly this?', 'y\x03', 130);
    expect(await json('jobs')).toMatchObject([{ state: 'review' }]);
    await answer(`approve P${id}`, 'exactly this?', 'y\r', 0);
    expect(await json('jobs')).toMatchObject([{ state: 'waiting' }]);
  });
});
