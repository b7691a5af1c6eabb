import { expect, test } from 'vitest';
import { writeCsv } from '../../cli/report-csv.ts';
import { createCliHarness } from './cli-harness.ts';

test('report prints a month as text or JSON, and refuses what is no month', async () => {
  const harness = await createCliHarness();
  const post = await harness.post('A \u001b[31mred bowl');
  await harness.cli('publish', `P${post.id}`);
  await harness.cli('run', '--once');
  const [{ permalink, timestamp }] = harness.feed();
  const month = new Date(timestamp).toISOString().slice(0, 7);

  expect(await harness.json('report', '--month', month)).toMatchObject([
    { account: 'main', month, totals: { posts: 1, insights: null }, posts: [{ postId: post.id, permalink }] },
  ]);
  const { stdout } = await harness.cli('report', '--month', month);
  expect(stdout).toMatch(/1 post by 1 member went out.*Insights are unavailable.*red bowl +alice/s);
  expect(stdout).not.toContain('\u001b');
  const csv = (await harness.cli('report', '--month', month, '--csv')).stdout;
  expect(csv).toMatch(
    new RegExp(`^\uFEFFaccount,.*,shares,linksSent\r\nmain,${month}-.*red bowl,alice,.*,false,+0\r\n$`),
  );
  const refused = await harness.cli('report', '--month', '2026-13');
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('such as 2026-11') });
});

test.each([
  ['=1+1', "'=1+1"],
  ['\t\r @SUM(A1)', "'@SUM(A1)"],
  ['-5% off', "'-5% off"],
  ['＝1+1', "'＝1+1"],
  ['Bowl; +1', "Bowl;' +1"],
  ['Bowl;"=1', `"Bowl;'""=1"`],
  ['Bowl\n=1, oak', '"Bowl =1, oak"'],
  ['کاسه‌ها 木の器 🥣', 'کاسه‌ها 木の器 🥣'],
])('the title %j is text in a spreadsheet', (title, cell) => {
  const post = { publishedAt: '2026-06-30T22:30Z', postId: 7, title, username: '-bo', insights: { likes: 0 } };
  const report = { account: 'main', timeZone: 'Europe/Berlin', posts: [{ ...post, permalink: null, removed: false }] };
  expect(writeCsv([report], 'https://forum.example.com').split('\r\n')[1]).toContain(
    `main,2026-07-01 00:30,Europe/Berlin,7,${cell},'-bo,https://forum.example.com/p/7,,false,,,0,,,`,
  );
});
