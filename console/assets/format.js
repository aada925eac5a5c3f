// Times are the server's wall clock, as SQL shows them. They pass through Date as if they were UTC.

export const HOUR = 3600e3;
export const DAY = 24 * HOUR;

export const instant = (text) => Date.parse(`${text.slice(0, 23).replace(' ', 'T')}Z`);
const dateFormat = new Intl.DateTimeFormat('en-GB', { timeZone: 'UTC', dateStyle: 'medium' });
export const day = (at) => dateFormat.format(at);
export const clock = (at, seconds) => new Date(at).toISOString().slice(11, seconds ? 19 : 16);
export const when = (text, seconds) => (text ? `${day(instant(text))}, ${clock(instant(text), seconds)}` : '');

export const count = (number) => Number(number).toLocaleString('en');
export const plural = (number, noun) => `${count(number)} ${noun}${Number(number) === 1 ? '' : 's'}`;

export function duration(span) {
  if (span >= 2 * DAY || span === DAY) return plural(Math.round((span / DAY) * 10) / 10, 'day');
  return span >= HOUR ? plural(Math.round(span / HOUR), 'hour') : plural(Math.round(span / 60e3), 'minute');
}

export function bytes(number) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, number)) / 3));
  return `${count(Math.round((number / 1000 ** power) * 10) / 10)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

export const sentence = (words) => words[0].toUpperCase() + words.slice(1).toLowerCase();

// A spreadsheet takes a cell that starts like a formula for one, unless an apostrophe comes first.
function csvCell(value, numeric) {
  if (value === null) return '';
  if (numeric) return value;
  return `"${(/^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(value) ? `'${value}` : value).replaceAll('"', '""')}"`;
}

export function csv({ columns, rows }) {
  const lines = [columns.map((column) => csvCell(column.name)), ...rows.map((row) => row.map((value, i) => csvCell(value, columns[i].numeric)))];
  return lines.map((cells) => `${cells.join(',')}\r\n`).join('');
}
