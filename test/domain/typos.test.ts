import { expect, it } from 'vitest';
import { differsOnlyByTypos } from '../../lambdas/domain/language/typos.ts';

it.each([
  ['A walnut bolw', 'A walnut bowl'],
  ['You recieve teh beautifull bowl', 'You receive the beautiful bowl'],
  ['its in the the cafe', 'It’s in the café.'],
  ['We meet in Setpember', 'We meet in **September**!'],
  ['It took alot of work', 'It took a lot of work'],
  ['Price 40, colection only', 'Price: 40, collection only'],
  ['Продаю велосепед', 'Продаю велосипед'],
])('takes "%s" to "%s" as a correction', (before, after) => {
  expect(differsOnlyByTypos(before, after, 'en')).toBe(true);
});

it.each([
  ['Price: 40', 'Price: 45'],
  ['Price: 1.50', 'Price: 15.0'],
  ['Price: $40', 'Price: €40'],
  ['Price: 40', 'Price: ~~40~~'],
  ['At 18:00 on 3/4', 'At 18:00 on 4/3'],
  ['On Monday', 'On Sunday'],
  ['It is available', 'It is not available'],
  ['It is now available', 'It is not available'],
  ['It is available', 'It is unavailable'],
  ['You can come', 'You can’t come'],
  ['Entry fee', 'Entry free'],
  ['In hall A', 'In hall B'],
  ['For eight euros', 'For eighty euros'],
  ['Summer party', 'Summer party ❌'],
  ['Es gibt eine Führung', 'Es gibt keine Führung'],
  ['El 3 de junio', 'El 3 de julio', 'es'],
  ['明天可以参加活动', '明天不可以参加活动', 'zh'],
])('takes "%s" to "%s" as a change', (before, after, language = 'en') => {
  expect(differsOnlyByTypos(before, after, language)).toBe(false);
});
