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
  ['Two seperate rooms', 'Two separate rooms'],
  ['June 10 - 12', 'June 10–12'],
  ['価格は４０円です', '価格は40円です。'],
])('takes "%s" to "%s" as a correction', (before, after) => {
  expect(differsOnlyByTypos(before, after)).toBe(true);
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
  ['El 3 de junio', 'El 3 de julio'],
  ['明天可以参加活动', '明天不可以参加活动'],
  ['不，可以参加', '不可以参加'],
  ['価格は４０円です', '価格は４５円です'],
  ['A house for sale', 'A horse for sale'],
  ['Es gibt keine Führung', 'Es gibt kleine Führung'],
  ['Отопление включено', 'Отопление выключено'],
  ['Девятого мая', 'Десятого мая'],
  ['No, está vendido', 'No está vendido'],
  ['Cancelled?', 'Cancelled!'],
  ['Size XXL', 'Size XXXL'],
  ['Room XIV', 'Room XVI'],
  ['Price: $.50', 'Price: $50'],
  ['Ages >18', 'Ages 18'],
  ['It is –5 degrees', 'It is 5 degrees'],
  ['June 10 – 12', 'June 10, 12'],
])('takes "%s" to "%s" as a change', (before, after) => {
  expect(differsOnlyByTypos(before, after)).toBe(false);
});
